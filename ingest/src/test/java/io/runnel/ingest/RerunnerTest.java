package io.runnel.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.runnel.github.GitHubException;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.Interruption;
import io.runnel.sandbox.github.Job;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.event.RerunAnswer;
import io.runnel.schemas.state.Rerun;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RerunnerTest extends AgainstStandIn {
  private int runners;

  @Test
  void aLostAnswerOrARepeatedQuestionRunsNoJobTwice() {
    Job job = lose(start(0));
    standIn.calls().fail(Call.RERUN_JOB, 1, new Fault.LostReply());
    assertThatThrownBy(() -> ask(50, job)).isInstanceOf(GitHubException.class);
    assertThat(ask(50, job)).singleElement().asString().contains("run again in attempt 2");

    startRunner("next");
    standIn.jobs().fail(job.id() + 1);
    assertThat(ask(50, job)).singleElement().asString().contains("run again in attempt 2");
    assertThat(replaced()).containsExactly(job.id());
  }

  @Test
  void itWaitsForTheRunAndLeavesOutWhatFailedByItself() {
    Job first = lose(start(0));
    Job second = lose(start(first.runId()));
    Job broken = start(first.runId());
    assertThat(ask(1, first, second)).isEmpty();

    standIn.jobs().fail(broken.id());
    assertThat(ask(1, first, second, broken))
        .hasSize(3)
        .anyMatch(why -> why.contains("steps had failed"))
        .anyMatch(why -> why.contains("another job of its run failed by itself"));
    assertThat(replaced()).containsExactly(first.id());
    assertThat(ask(1, second)).containsExactly("Attempt 2 of its run was begun without it.");
  }

  @Test
  void jobsThatFellTogetherRunAgainTogether() {
    Job first = start(0);
    Job second = start(first.runId());
    Job sibling = start(first.runId());
    lose(first);
    lose(second);
    standIn.jobs().abort(sibling.id());

    assertThat(ask(1, first, second)).hasSize(2).allMatch(why -> why.contains("is run again"));
    assertThat(replaced()).containsExactly(first.id(), second.id(), sibling.id());
  }

  @Test
  void aJobOfAnotherNameThatWasCancelledMeanwhileStaysCancelled() {
    Job job = start(0);
    startRunner("deployer");
    long deploy = standIn.jobs().queue(JOB.named("deploy").inRun(job.runId()));
    lose(job);
    standIn.jobs().abort(deploy);

    ask(1, job);

    assertThat(replaced()).containsExactly(job.id());
  }

  @Test
  void theLimitHolds() {
    Job job = lose(start(0));
    ask(1, job);
    startRunner("next");

    assertThat(ask(1, lose(standIn.jobs().get(job.id() + 1))))
        .singleElement()
        .asString()
        .contains("rerun.limit is 1");
    assertThat(replaced()).hasSize(1);
  }

  @Test
  void aCancelledRunAndASupersededCommitStayAsTheyAre() {
    Job cancelled = lose(start(0));
    standIn.jobs().cancel(start(cancelled.runId()).id());
    Job old = lose(start(0));
    standIn.jobs().push();
    queue();

    assertThat(ask(1, cancelled)).containsExactly("Its run was cancelled.");
    assertThat(ask(1, old)).singleElement().asString().contains("newer commit");
    assertThat(replaced()).isEmpty();
  }

  @Test
  void aRefusalIsTheAnswer() {
    standIn.calls().failAll(new Fault.Status(403), Call.RERUN_JOB);

    assertThat(ask(1, lose(start(0)))).singleElement().asString().contains("403", "permissions");
  }

  private Job start(long run) {
    startRunner("r" + runners++);
    return standIn.jobs().get(standIn.jobs().queue(JOB.inRun(run)));
  }

  private Job lose(Job job) {
    standIn.runners().disconnect(job.runner().id(), Interruption.Cause.EVICTED);
    return job;
  }

  private List<Long> replaced() {
    return standIn.jobs().all().stream().map(Job::rerunOf).filter(id -> id != 0).toList();
  }

  /** Each time of a new ingest, which knows nothing of the last. */
  private List<String> ask(int limit, Job... jobs) {
    long run = jobs[0].runId();
    var facts =
        new JobFacts(
            "build", "CI", "main", run, 1, "acme/app", false, null, List.of(), Instant.now());
    var rerunner = new Rerunner(github, updates, false);
    events.appended.clear();
    rerunner.ask(
        new Request.RunAgain(
            "acme/app",
            run,
            Stream.of(jobs)
                .map(
                    job ->
                        new Rerun.Loss(
                            job.id(),
                            facts,
                            new PoolId("local", "ci", "spot"),
                            job.runner().name(),
                            Instant.now(),
                            limit))
                .toList()));
    rerunner.run();
    return events.all(RerunAnswer.class).stream()
        .flatMap(answer -> answer.fates().stream())
        .map(RerunAnswer.Fate::message)
        .toList();
  }
}
