package io.runnel.audit.simulation;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One cluster's actuator. It knows of jobs only what the scaler's commands say. */
final class ActuatorModel {
  private static final Duration HEARTBEAT = ofSeconds(5);
  private static final long HOP_MILLIS = 20;
  private static final int FAILURES_TO_REPORT = 3;
  private static final Duration BACK_OFF = ofMinutes(1);

  final String cluster;

  /** The most pods that a pool's namespace admits. */
  final Map<PoolId, Integer> quotas = new HashMap<>();

  /** Told of each pod before it is removed, with the last event whose commands have been read. */
  BiConsumer<PodModel, Long> beforeRemoving = (pod, offset) -> {};

  private final Timeline time;
  private final LinkModel link;
  private final Map<PoolId, PoolModel> pools = new LinkedHashMap<>();
  private final Map<PoolId, Command.Scale> scales = new HashMap<>();
  private final Map<String, Command.Work> marks = new HashMap<>();
  private final Set<PoolModel> unsettled = new LinkedHashSet<>();
  private final Set<PoolModel> backingOff = new HashSet<>();
  private final Deque<ScalerModel.Decided> unread = new ArrayDeque<>();
  private boolean running = true;
  private boolean connected = true;
  private boolean awake;
  private long readUpTo = -1;

  ActuatorModel(String cluster, World world, ScalerModel scaler) {
    this.cluster = cluster;
    this.time = world.time;
    this.link = new LinkModel(cluster, time, report -> connected && scaler.append(report));
    for (PoolModel pool : world.pools) {
      if (pool.id.cluster().equals(cluster)) {
        pools.put(pool.id, pool);
        pool.listeners.add(
            pod -> {
              link.observe(pod);
              review(pool);
            });
        review(pool);
      }
    }
    scaler.listeners.add(this::receive);
    time.every(HEARTBEAT, () -> work(true));
  }

  void setRunning(boolean changed) {
    if (changed && !running) {
      link.reopen();
    }
    running = changed;
  }

  void setConnected(boolean changed) {
    connected = changed;
  }

  /** After anything about the pool has changed. */
  void review(PoolModel pool) {
    unsettled.add(pool);
    wake();
  }

  void respecify(PoolModel pool, PoolSpec spec) {
    pool.spec = spec;
    link.declare(new PoolReport(pool.id, declared(pool), 0, troubleOf(pool, false)));
    review(pool);
  }

  private void receive(ScalerModel.Decided decided) {
    if (decided.step().commands().stream().anyMatch(command -> concerns(command.order()))) {
      unread.add(decided);
      wake();
    }
  }

  private boolean concerns(Command.Order order) {
    return order instanceof Command.Answer answer
        ? answer.cluster().equals(cluster)
        : order.key().startsWith(cluster + "/");
  }

  private void wake() {
    if (!awake) {
      awake = true;
      time.after(
          HOP_MILLIS,
          () -> {
            awake = false;
            work(false);
          });
    }
  }

  private void work(boolean heartbeat) {
    if (!running) {
      return;
    }
    while (connected && !unread.isEmpty()) {
      ScalerModel.Decided next = unread.remove();
      readUpTo = next.offset();
      next.step().commands().stream()
          .map(Command::order)
          .filter(this::concerns)
          .forEach(this::read);
    }
    for (PoolModel pool : List.copyOf(unsettled)) {
      if (reconcile(pool)) {
        unsettled.remove(pool);
      }
    }
    if (heartbeat || link.hasNews()) {
      link.send();
    }
  }

  private void read(Command.Order order) {
    if (order instanceof Command.Scale scale) {
      scales.put(scale.pool(), scale);
      unsettled.add(requireNonNull(pools.get(scale.pool())));
    } else if (order instanceof Command.Mark mark) {
      marks.compute(
          mark.runner(), (name, old) -> mark.work() == Command.Work.NONE ? null : mark.work());
      unsettled.add(requireNonNull(pools.get(mark.pool())));
    } else if (order instanceof Command.Answer answer) {
      link.hear(answer);
    }
  }

  /** Returns whether the pool is as it should be. */
  private boolean reconcile(PoolModel pool) {
    backOffIfFailing(pool);
    Command.Scale order = link.isCurrent(pool.id) ? scales.get(pool.id) : null;
    List<PodModel> alive =
        pool.pods.stream().filter(pod -> marks.get(pod.name) != Command.Work.DONE).toList();
    int wanted = order == null ? pool.spec.limits().minRunners() : order.desired();
    // Running jobs have their runners: what is missing of those is not made anew.
    int missing =
        order != null && wanted == order.running()
            ? 0
            : wanted - alive.size() - link.unanswered(pool.id);
    int admitted =
        backingOff.contains(pool)
            ? 0
            : quotas.getOrDefault(pool.id, PoolModel.UNLIMITED) - pool.pods.size();
    for (int i = 0; i < Math.min(missing, admitted); i++) {
      pool.create();
    }
    link.declare(
        new PoolReport(
            pool.id, declared(pool), 0, troubleOf(pool, missing > Math.max(0, admitted))));
    if (order != null && alive.size() > wanted) {
      shrink(pool, alive, alive.size() - wanted);
    }
    return order != null && alive.size() == wanted;
  }

  private void shrink(PoolModel pool, List<PodModel> alive, int surplus) {
    List<PodModel> candidates =
        alive.stream()
            .filter(pod -> !marks.containsKey(pod.name))
            .sorted(
                Comparator.comparing((PodModel pod) -> pod.phase() == RunnerPhase.READY)
                    .thenComparing(pod -> pod.phase() != RunnerPhase.UNSCHEDULABLE)
                    .thenComparingLong(pod -> -pod.createdAt))
            .toList();
    int left = surplus;
    for (int i = 0; left > 0 && i < candidates.size(); i++) {
      beforeRemoving.accept(candidates.get(i), readUpTo);
      left -= pool.remove(candidates.get(i)) ? 1 : 0;
    }
  }

  private void backOffIfFailing(PoolModel pool) {
    if (pool.failures >= FAILURES_TO_REPORT && backingOff.add(pool)) {
      time.after(
          BACK_OFF,
          () -> {
            pool.failures = 0;
            backingOff.remove(pool);
            review(pool);
          });
    }
  }

  private @Nullable Trouble troubleOf(PoolModel pool, boolean refused) {
    if (backingOff.contains(pool)) {
      return new Trouble(Reason.RUNNERS_FAILING, "Its runners exit without coming online.");
    }
    return refused ? new Trouble(Reason.QUOTA_EXCEEDED, "A quota refuses its pods.") : null;
  }

  /** The pool's spec, with the names that the model gives its runners. */
  private static PoolSpec declared(PoolModel pool) {
    PoolSpec spec = pool.spec;
    return spec.with(
        new PoolSpec.Runners(spec.runners().oneJob(), pool.namePrefix(), "\\d+"), spec.limits());
  }
}
