package io.runnel.schemas.event;

import io.runnel.schemas.Doc;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.SetId;
import io.runnel.schemas.Since;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Since(2)
@Doc("What GitHub said of a scale set. It is acknowledged only once it is in the log.")
public record SetMessage(
    SetId set,
    @Doc("GitHub's id of the set. A set that is made anew has another.") long number,
    @Doc("Rises within one number. 0 for the statistics that come with a session.") long messageId,
    @Nullable Statistics statistics,
    List<Item> items)
    implements Event.Input {

  @Doc("GitHub's own count of the set's jobs.")
  public record Statistics(@Doc("Queued and running together.") int assigned, int running) {}

  @Doc("One step of an assignment.")
  public record Item(
      Step step,
      @Doc("Names the assignment and not the job, which may be assigned again.") String assignment,
      @Doc("The attempt is unknown, and given as 0.") JobFacts facts,
      @Nullable String runner,
      @Doc("As a webhook would spell it: success, failure or cancelled.")
          @Nullable String conclusion,
      @Nullable Instant startedAt,
      @Nullable Instant completedAt) {}

  @Doc("A job that is merely available is acquired by ingest, and then assigned.")
  public enum Step {
    ASSIGNED,
    STARTED,
    COMPLETED
  }
}
