package io.runnel.schemas.event;

import io.runnel.schemas.Doc;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.Since;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

@Doc("One thing that GitHub said about a job.")
public record JobUpdate(
    long jobId,
    Status status,
    JobFacts facts,
    @Doc("Null when GitHub names none, or gives an empty name.") @Nullable String runner,
    @Doc("success, failure, cancelled and so on, once completed.") @Nullable String conclusion,
    @Doc("By GitHub's clock, once running or completed.") @Nullable Instant startedAt,
    @Nullable Instant completedAt,
    Source source,
    @Doc("The delivery's GUID, which a redelivery and a second hook share.")
        @Nullable String delivery,
    @Doc("Of the body as it was received.") @Nullable Sha256 digest)
    implements Event.Input {

  @Doc("RUN_ENDED: the API calls the job unfinished, and its run completed.")
  public enum Status {
    QUEUED,
    WAITING,
    IN_PROGRESS,
    COMPLETED,
    RUN_ENDED
  }

  @Doc("WEBHOOK and PULL carry a delivery; CHECK and POLL are answers of the REST API.")
  public enum Source {
    WEBHOOK,
    PULL,
    CHECK,
    POLL,
    /** An item of a scale set's message, once the rules have found its job. */
    @Since(2)
    SCALE_SET
  }
}
