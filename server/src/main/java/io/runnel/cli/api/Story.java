package io.runnel.cli.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.runnel.scaler.Decisions;
import io.runnel.scaler.rules.JobWait;
import io.runnel.schemas.Internal;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Pod;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.state.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A job and all that was decided about it. It is made from decisions alone, wherever they are read.
 *
 * @param waitedMillis its time in the queue before it started; null unless it was seen to do both
 */
public record Story(
    @JsonUnwrapped JobInfo job,
    @Nullable Pod pod,
    @Nullable String conclusion,
    @Nullable Long waitedMillis,
    List<Step> history,
    @Nullable String commit,
    @Nullable Line line) {
  public Story(
      JobInfo job,
      @Nullable Pod pod,
      @Nullable String conclusion,
      @Nullable Long waitedMillis,
      List<Step> history) {
    this(job, pod, conclusion, waitedMillis, history, null, null);
  }

  /**
   * A queued job's place among those reserved in its pool, or those in the backlog with its labels.
   *
   * @param pod what the pod that it is likeliest to get is doing; null in the backlog
   */
  @Internal
  public record Line(int place, int length, @Nullable String pod) {}

  /** One change to the job. */
  public record Step(
      Instant at,
      Reason reason,
      String message,
      JobState state,
      @Nullable String pool,
      Change.@Nullable Heard heard,
      List<Considered> considered) {}

  /** Why a pool won or lost the job. */
  public record Considered(String pool, String why) {}

  /**
   * From the changes to one job under each id that it has had, in the log's order. Empty if there
   * are none.
   */
  public static Optional<Story> of(String fleet, long jobId, List<Decisions.Entry> changes) {
    Teller teller = new Teller();
    changes.stream().filter(entry -> entry.change().successor() == 0).forEach(teller::add);
    return teller.tell(fleet, jobId);
  }

  /** The same history, under a newer word on where the job stands. */
  public Story with(JobInfo current) {
    return new Story(current, pod, conclusion, waitedMillis, history, commit, line);
  }

  @Internal
  public Story in(@Nullable Line current) {
    return new Story(job, pod, conclusion, waitedMillis, history, commit, current);
  }

  /** With what was said of other pools left out, and the rest reworded. */
  @Internal
  public Story limitedTo(Predicate<String> pools, UnaryOperator<String> words) {
    List<Step> steps =
        history.stream()
            .map(
                step ->
                    new Step(
                        step.at(),
                        step.reason(),
                        words.apply(step.message()),
                        step.state(),
                        step.pool(),
                        step.heard(),
                        step.considered().stream()
                            .filter(each -> pools.test(each.pool()))
                            .map(each -> new Considered(each.pool(), words.apply(each.why())))
                            .toList()))
            .toList();
    return new Story(job, pod, conclusion, waitedMillis, steps, commit, line);
  }

  /** Folds changes, each of which gives only what was news at its time. */
  private static final class Teller {
    /** These leave a job where it stands. */
    private static final Set<Reason> NOTES =
        EnumSet.of(
            Reason.REPEAT,
            Reason.LATE_EVENT,
            Reason.ASSIGNED,
            Reason.ASSIGNMENT_LAPSED,
            Reason.SAME_JOB,
            Reason.RERUN_WANTED,
            Reason.RERUN,
            Reason.RERUN_DECLINED);

    private final List<Step> steps = new ArrayList<>();
    private Job.@Nullable Standing standing;
    private @Nullable JobFacts facts;
    private @Nullable Pod pod;
    private @Nullable String conclusion;
    private final JobWait wait = new JobWait();

    void add(Decisions.Entry entry) {
      Instant at = entry.at();
      JobChange change = entry.change();
      wait.take(at, entry.rulesVersion(), change, entry.startedAt());
      steps.add(
          new Step(
              at,
              change.reason(),
              change.message(),
              change.state(),
              Objects.toString(change.pool(), null),
              change.heard(),
              change.considered().stream()
                  .map(c -> new Considered(c.pool().toString(), c.why()))
                  .toList()));
      facts = change.facts() == null ? facts : change.facts();
      pod = change.pod() == null ? pod : change.pod();
      if (change.heard() != null && change.heard().conclusion() != null) {
        conclusion = change.heard().conclusion();
      }
      if (standing == null) {
        standing =
            new Job.Standing(
                change.state(),
                change.reason(),
                change.pool(),
                change.runner(),
                wait.queuedAt(),
                at);
      } else if (!NOTES.contains(change.reason())) {
        standing = after(standing, change, at);
      }
    }

    private Job.Standing after(Job.Standing before, JobChange change, Instant at) {
      boolean ran = change.state().hasEnded() && change.runner() == null && before.runner() != null;
      return new Job.Standing(
          change.state(),
          change.reason(),
          ran ? before.pool() : change.pool(),
          ran ? before.runner() : change.runner(),
          wait.queuedAt(),
          change.state() == before.state() ? before.since() : at);
    }

    Optional<Story> tell(String fleet, long jobId) {
      Duration waited = wait.waited();
      Long waitedMillis = waited == null ? null : waited.toMillis();
      return Optional.ofNullable(standing)
          .map(
              last ->
                  new Story(
                      JobInfo.of(fleet, jobId, facts, last),
                      pod,
                      conclusion,
                      waitedMillis,
                      steps,
                      facts == null ? null : facts.commit(),
                      null));
    }
  }
}
