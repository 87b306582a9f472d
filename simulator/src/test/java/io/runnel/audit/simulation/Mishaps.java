package io.runnel.audit.simulation;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.event.Drain;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Everything that goes wrong in a trial. Each mishap mends itself. */
final class Mishaps {
  static final Duration LONGEST = ofMinutes(6);

  /** How often each has struck. */
  final Map<String, Integer> counts = new TreeMap<>();

  private final World world;
  private final RunnelModel runnel;
  private final Runnable restart;
  private final Random random;
  private final Map<String, Runnable> kinds = new TreeMap<>();

  Mishaps(World world, RunnelModel runnel, Runnable restart) {
    this.world = world;
    this.runnel = runnel;
    this.restart = restart;
    this.random = world.random;
    kinds.put("evictions", this::evict);
    kinds.put("silent clusters", () -> interrupt(any(runnel.actuators())::setConnected));
    kinds.put("actuator crashes", () -> interrupt(any(runnel.actuators())::setRunning));
    kinds.put("Kafka outages", () -> interrupt(up -> runnel.scaler().kafkaUp = up));
    kinds.put("scaler restarts", this::crashScaler);
    kinds.put("node shortages", this::runOutOfNodes);
    kinds.put("quotas", this::imposeQuota);
    kinds.put("broken images", this::breakImage);
    kinds.put("drains", this::drain);
    kinds.put("changed maximums", this::changeMaximum);
  }

  void strike() {
    String kind = any(List.copyOf(kinds.keySet()));
    counts.merge(kind, 1, Integer::sum);
    kinds.get(kind).run();
  }

  private void interrupt(Consumer<Boolean> setHealthy) {
    setHealthy.accept(false);
    long longest = random.nextBoolean() ? 45_000 : LONGEST.toMillis();
    world.time.after(random.nextLong(longest), () -> setHealthy.accept(true));
  }

  private void evict() {
    PoolModel pool = any(world.pools);
    List.copyOf(pool.pods).stream().filter(pod -> random.nextBoolean()).forEach(pool::evict);
  }

  private void crashScaler() {
    interrupt(
        up -> {
          restart.run();
          runnel.scaler().setRunning(up);
        });
  }

  private void runOutOfNodes() {
    PoolModel pool = any(world.pools);
    interrupt(healthy -> pool.setSchedulable(healthy ? PoolModel.UNLIMITED : random.nextInt(3)));
  }

  private void imposeQuota() {
    PoolModel pool = any(world.pools);
    interrupt(
        healthy -> {
          actuatorOf(pool).quotas.put(pool.id, healthy ? PoolModel.UNLIMITED : random.nextInt(3));
          actuatorOf(pool).review(pool);
        });
  }

  private void breakImage() {
    PoolModel pool = any(world.pools);
    interrupt(healthy -> pool.broken = !healthy);
  }

  private void drain() {
    PoolId pool = any(world.pools).id;
    PoolId only = random.nextBoolean() ? pool : null;
    interrupt(healthy -> order(new Drain(pool.cluster(), only, !healthy, "An operator")));
  }

  /** An order to undrain is repeated until it is stored. */
  private void order(Drain drain) {
    if (!runnel.scaler().append(drain) && !drain.draining()) {
      world.time.after(ofSeconds(10), () -> order(drain));
    }
  }

  private void changeMaximum() {
    PoolModel pool = any(world.pools);
    PoolSpec spec = pool.spec;
    PoolSpec.Limits limits = spec.limits();
    actuatorOf(pool)
        .respecify(
            pool,
            spec.with(
                spec.runners(),
                new PoolSpec.Limits(
                    limits.minRunners(),
                    1 + random.nextInt(6),
                    limits.minIdle(),
                    limits.maxRunnersPerRepository())));
  }

  private ActuatorModel actuatorOf(PoolModel pool) {
    return runnel.actuators().stream()
        .filter(actuator -> actuator.cluster.equals(pool.id.cluster()))
        .findFirst()
        .orElseThrow();
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
