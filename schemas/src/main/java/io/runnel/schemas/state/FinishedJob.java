package io.runnel.schemas.state;

import static java.time.Duration.ofDays;

import io.runnel.schemas.Doc;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Since;
import io.runnel.schemas.event.JobUpdate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Doc("The little that is remembered of an ended job, or of one in the overflow, for 8 days.")
public record FinishedJob(
    long id,
    JobState state,
    Reason reason,
    @Doc("The runner that an expired job was on.") @Nullable String runner,
    @Doc("An expired job's deliveries, whose repeats do not overturn its end.")
        List<Integer> deliveries,
    @Doc("The times of the decisions about it.") List<Instant> moments,
    @Since(2)
        @Doc("Its provisional id or, under that, the id that its story goes on under; else 0.")
        long otherId,
    @Since(2)
        @Doc("Set for a job in the overflow: what GitHub said, to be decided when there is room.")
        @Nullable JobUpdate deferred)
    implements Stored.Entry {
  public FinishedJob(
      long id,
      JobState state,
      Reason reason,
      @Nullable String runner,
      List<Integer> deliveries,
      List<Instant> moments,
      long otherId) {
    this(id, state, reason, runner, deliveries, moments, otherId, null);
  }

  public FinishedJob(
      long id,
      JobState state,
      Reason reason,
      @Nullable String runner,
      List<Integer> deliveries,
      List<Instant> moments) {
    this(id, state, reason, runner, deliveries, moments, 0);
  }

  /** Longer than GitHub can redeliver. */
  private static final Duration REMEMBERED = ofDays(8);

  @Override
  public String key() {
    return Job.key(id);
  }

  /** Whether this is no ending, but only leads to the id that the job has now. */
  public boolean isSuperseded() {
    return reason == Reason.SAME_JOB;
  }

  public Instant lastHeardAt() {
    return moments.get(moments.size() - 1);
  }

  public boolean isForgottenAt(Instant now) {
    return !now.isBefore(lastHeardAt().plus(REMEMBERED));
  }
}
