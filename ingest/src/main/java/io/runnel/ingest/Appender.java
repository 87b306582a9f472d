package io.runnel.ingest;

import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.log.Events;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Appends what was pulled, polled or checked for one fleet, and waits until it is durable. */
record Appender(String fleet, Events events, MeterRegistry meters) {
  private static final Logger LOG = LoggerFactory.getLogger(Appender.class);

  /** Throws an UncheckedIOException unless all of them are durable. */
  void store(List<JobUpdate> updates) {
    updates.stream().map(update -> events.append(fleet, update)).toList().forEach(Appender::await);
    for (JobUpdate update : updates) {
      String source = update.source().name().toLowerCase(Locale.ROOT);
      meters.counter("runnel_ingest_updates", "fleet", fleet, "source", source).increment();
      if (update.source() == JobUpdate.Source.CHECK) {
        LOG.debug("Heard by check in {}: {}.", fleet, describe(update));
      } else {
        LOG.info("Heard by {} in {}: {}.", source, fleet, describe(update));
      }
    }
  }

  void store(Event.Input input) {
    await(events.append(fleet, input));
  }

  static String describe(JobUpdate update) {
    return "job " + update.jobId() + " is " + update.status().name().toLowerCase(Locale.ROOT);
  }

  private static void await(CompletableFuture<Void> stored) {
    try {
      stored.get();
    } catch (ExecutionException e) {
      throw new UncheckedIOException(
          "Kafka did not confirm an event: " + e.getCause(), new IOException(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UncheckedIOException("Stopped while waiting for Kafka.", new IOException(e));
    }
  }
}
