package io.runnel.schemas.state;

import io.runnel.schemas.Doc;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.SetId;
import io.runnel.schemas.Since;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Doc("A job that has not ended.")
public record Job(
    long id,
    JobFacts facts,
    Standing standing,
    Evidence evidence,
    @Since(2) @Doc("Set while GitHub has given the job to a scale set.")
        @Nullable Assignment assignment,
    @Since(2) @Doc("The provisional id that its story began under; else 0.") long formerId)
    implements Stored.Entry {

  /** Far above GitHub's ids, and still exact in JavaScript. */
  public static final long FIRST_PROVISIONAL_ID = 1L << 52;

  public Job(long id, JobFacts facts, Standing standing, Evidence evidence) {
    this(id, facts, standing, evidence, null, 0);
  }

  /** A scale set's messages hold no job id, so Runnel gives one until a webhook tells GitHub's. */
  public static boolean isProvisional(long id) {
    return id >= FIRST_PROVISIONAL_ID;
  }

  public static String key(long id) {
    return "job/" + id;
  }

  @Override
  public String key() {
    return key(id);
  }

  public JobState state() {
    return standing.state();
  }

  public @Nullable PoolId pool() {
    return standing.pool();
  }

  public @Nullable String runner() {
    return standing.runner();
  }

  public Job with(Standing changed) {
    return new Job(id, facts, changed, evidence, assignment, formerId);
  }

  public Job with(Evidence changed) {
    return new Job(id, facts, standing, changed, assignment, formerId);
  }

  public Job withFacts(JobFacts changed) {
    return new Job(id, changed, standing, evidence, assignment, formerId);
  }

  public Job withAssignment(@Nullable Assignment changed) {
    return new Job(id, facts, standing, evidence, changed, formerId);
  }

  @Doc("GitHub's gift of a job to a scale set, which alone can then run it.")
  public record Assignment(
      SetId set,
      @Doc("Empty for a job that only GitHub's statistics tell of.") String id,
      Validity validity,
      @Doc("When it took that validity.") Instant since) {}

  @Doc(
      "UNCOUNTED: GitHub's statistics leave it out. LAPSED: it was cancelled, and may be made again.")
  public enum Validity {
    OPEN,
    UNCOUNTED,
    LAPSED
  }

  @Doc("Where the rules have put a job, and why.")
  public record Standing(
      JobState state,
      Reason reason,
      @Doc("Where it is reserved, or where it runs.") @Nullable PoolId pool,
      @Nullable String runner,
      @Doc("Its age in the queue, which a move keeps.") Instant queuedAt,
      @Doc("When it entered this state in this pool.") Instant since) {}

  @Doc("What has been heard of a job, and asked about it.")
  public record Evidence(
      @Doc("A hash of each recent delivery, to know a repeat.") List<Integer> deliveries,
      @Doc("How many distinct deliveries said queued. Two mean approved.") int timesQueued,
      @Doc("When it was called waiting although it was queued.") @Nullable Instant doubtedAt,
      @Doc("By GitHub's clock.") @Nullable Instant startedAt,
      @Doc("When GitHub last told news of it, or was asked.") Instant checkedAt,
      @Doc("How often GitHub has been asked since its last news.") int checks,
      @Doc("The times of the decisions about it, by which explain finds them.")
          List<Instant> moments) {

    public Evidence withDeliveries(List<Integer> changed, int queued) {
      return new Evidence(changed, queued, doubtedAt, startedAt, checkedAt, checks, moments);
    }

    public Evidence withDoubtedAt(@Nullable Instant changed) {
      return new Evidence(deliveries, timesQueued, changed, startedAt, checkedAt, checks, moments);
    }

    public Evidence withStartedAt(@Nullable Instant changed) {
      return new Evidence(deliveries, timesQueued, doubtedAt, changed, checkedAt, checks, moments);
    }

    public Evidence askedAt(Instant at, int times) {
      return new Evidence(deliveries, timesQueued, doubtedAt, startedAt, at, times, moments);
    }

    public Evidence withMoments(List<Instant> changed) {
      return new Evidence(
          deliveries, timesQueued, doubtedAt, startedAt, checkedAt, checks, changed);
    }
  }
}
