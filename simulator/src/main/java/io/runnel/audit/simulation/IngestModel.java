package io.runnel.audit.simulation;

import static java.time.Duration.ofSeconds;

import io.runnel.schemas.command.Request;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Takes deliveries and, with credentials, polls GitHub and answers the rules' questions. */
final class IngestModel {
  private static final Duration POLL = ofSeconds(30);

  /** An answer is this old when it reaches the log, so a delivery can overtake it. */
  private static final Duration API_LATENCY = ofSeconds(1);

  private static final Duration REDELIVERY = ofSeconds(20);

  final Deliveries deliveries;
  private final World world;
  private final ScalerModel scaler;
  private final Map<Long, Status> polled = new HashMap<>();

  IngestModel(World world, ScalerModel scaler) {
    this.world = world;
    this.scaler = scaler;
    this.deliveries = Deliveries.to(this::receive, world);
    scaler.listeners.add(step -> step.requests().forEach(this::answer));
    if (world.conditions.repair()) {
      world.time.every(POLL, this::poll);
    }
  }

  /** A delivery that was refused is in GitHub's delivery log, and is tried again. */
  private void receive(JobUpdate update) {
    if (!scaler.append(update)) {
      world.time.after(REDELIVERY, () -> receive(update));
    }
  }

  private void answer(Request request) {
    if (request.question() instanceof Request.CheckJobs check) {
      for (long id : check.jobIds()) {
        JobModel job = world.github.job(id);
        if (job != null) {
          JobUpdate update = job.update(Source.CHECK, null);
          world.time.after(API_LATENCY, () -> scaler.append(update));
        }
      }
    }
  }

  /** Tells each status once. Telling it again and again would hide a job that the rules drop. */
  private void poll() {
    polled.keySet().removeIf(id -> !world.github.unfinished().contains(world.github.job(id)));
    for (JobModel job : world.github.unfinished()) {
      if (polled.get(job.id) != job.status) {
        JobUpdate update = job.update(Source.POLL, null);
        world.time.after(
            API_LATENCY,
            () -> {
              if (scaler.append(update)) {
                polled.put(job.id, update.status());
              }
            });
      }
    }
  }
}
