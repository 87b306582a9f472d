package io.runnel.audit.simulation;

import io.runnel.schemas.event.JobUpdate;
import java.util.Random;
import java.util.function.Consumer;

/** GitHub's webhooks on their way: late, twice or never. */
final class Deliveries {
  private static final long LATENCY_MILLIS = 500;

  Conditions conditions;
  private final World world;
  private final Consumer<JobUpdate> receiver;

  /** Its own source, so that what an autoscaler does has little say in which are lost. */
  private final Random random;

  private long sent;

  private Deliveries(World world, Consumer<JobUpdate> receiver) {
    this.world = world;
    this.receiver = receiver;
    this.conditions = world.conditions;
    this.random = new Random(world.random.nextLong());
  }

  static Deliveries to(Consumer<JobUpdate> receiver, World world) {
    Deliveries deliveries = new Deliveries(world, receiver);
    world.github.listeners.add(deliveries::send);
    return deliveries;
  }

  private void send(JobModel job) {
    JobUpdate update = job.update(JobUpdate.Source.WEBHOOK, "delivery-" + ++sent);
    int copies =
        random.nextDouble() < conditions.loss()
            ? 0
            : random.nextDouble() < conditions.repeats() ? 2 : 1;
    for (int copy = 0; copy < copies; copy++) {
      long late = (long) (random.nextDouble() * conditions.reordering().toMillis());
      world.time.after(LATENCY_MILLIS + late, () -> receiver.accept(update));
    }
  }
}
