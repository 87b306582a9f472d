package io.runnel.ingest;

import io.runnel.github.Deliveries;
import io.runnel.github.PayloadException;
import io.runnel.github.Payloads;
import io.runnel.github.Text;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.Rejections;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns pulled deliveries into events. */
record PulledEvents(Appender updates) implements Puller.Receiver {
  private static final Logger LOG = LoggerFactory.getLogger(PulledEvents.class);

  @Override
  public void accept(Deliveries.Attempt attempt, Deliveries.Request request) {
    byte[] json = request.json();
    try {
      updates.store(
          Payloads.read(json, JobUpdate.Source.PULL, attempt.guid(), Sha256.of(json)).stream()
              .toList());
    } catch (PayloadException e) {
      // It would read no better later, so it is recorded as a webhook's 400 would be.
      LOG.warn(
          "Pulled delivery {} is unreadable. {}", Text.printable(attempt.guid()), e.getMessage());
      updates.store(
          new Rejections(
              400,
              "A pulled delivery is not a workflow_job payload, or is beyond a limit. Ingest's log says why.",
              Text.printable(attempt.guid()),
              1));
    }
  }

  @Override
  public boolean counts() {
    return false;
  }
}
