package io.runnel.e2e;

import static org.awaitility.Awaitility.await;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * Times changes from when they are due until a watch sees their replica. Open loop: arrivals are
 * Poisson, whatever became of the earlier ones.
 */
final class Writes {
  record Sample(String target, double millis) {}

  interface Change {
    void make(String target, int replicas) throws Exception;
  }

  private record Awaited(int replicas, long due, boolean counts) {}

  private final Random random = new Random(Testbed.SEED);
  private final Map<String, Queue<Awaited>> awaited = new ConcurrentHashMap<>();
  private final Map<String, Integer> asked = new HashMap<>();
  private final Queue<Sample> samples = new ConcurrentLinkedQueue<>();

  /** Of the RunnerDeployments on these stages, whose names must differ. */
  Writes(Stage... stages) {
    for (Stage stage : stages) {
      stage.watch(
          Stage.ARC,
          "RunnerDeployment",
          target -> seen(target.getMetadata().getName(), target.get("spec", "replicas")));
    }
  }

  List<Sample> measure(List<String> targets, int perSecond, int seconds, Change change)
      throws Exception {
    return measure(targets, perSecond, 0, seconds, change);
  }

  /**
   * Takes the targets in turn, so that two changes of one do not overtake each other.
   *
   * @param after the seconds of the same load that come first, with no pause after them
   */
  List<Sample> measure(List<String> targets, int perSecond, int after, int seconds, Change change)
      throws Exception {
    samples.clear();
    long due = System.nanoTime();
    for (int i = 0; i < perSecond * (after + seconds); i++) {
      due += (long) (-Math.log(1 - random.nextDouble()) * 1e9 / perSecond);
      String name = targets.get(i % targets.size());
      int replicas = asked.merge(name, 1, Integer::sum);
      awaited
          .computeIfAbsent(name, key -> new ConcurrentLinkedQueue<>())
          .add(new Awaited(replicas, due, i >= perSecond * after));
      while (System.nanoTime() < due) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      change.make(name, replicas);
    }
    await().until(() -> samples.size() == perSecond * seconds);
    return List.copyOf(samples);
  }

  static double percentile(List<Sample> samples, int percent) {
    return Figures.percentile(samples.stream().map(Sample::millis).toList(), percent);
  }

  private void seen(String name, int replicas) {
    Queue<Awaited> queue = awaited.get(name);
    while (queue != null && !queue.isEmpty() && queue.peek().replicas() <= replicas) {
      Awaited change = queue.remove();
      if (change.counts()) {
        samples.add(new Sample(name, 1e3 * Figures.secondsSince(change.due())));
      }
    }
  }
}
