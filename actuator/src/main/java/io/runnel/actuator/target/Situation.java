package io.runnel.actuator.target;

import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.link.Standing;
import io.runnel.actuator.pool.Declaration;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Schedules;
import io.runnel.schemas.command.Command;
import java.time.Instant;
import java.util.List;

/**
 * Everything that one pass over a pool goes by.
 *
 * @param podsVersion every change to pods up to this resource version shows in them
 * @param floor while the pool holds, the size to fill it to
 * @param neighbours all pods of the namespace, such as ARC's and those that container hooks made
 */
public record Situation(
    Declaration pool,
    List<RunnerPod> pods,
    long podsVersion,
    Standing standing,
    int floor,
    Instant now,
    @Internal List<RunnerPod> neighbours) {

  public Situation(
      Declaration pool,
      List<RunnerPod> pods,
      long podsVersion,
      Standing standing,
      int floor,
      Instant now) {
    this(pool, pods, podsVersion, standing, floor, now, List.of());
  }

  /** The runners that count towards the desired size. */
  public List<RunnerPod> live() {
    return pods.stream()
        .filter(pod -> pod.isAlive() && standing.workOf(pod.name()) != Command.Work.DONE)
        .toList();
  }

  /**
   * The size that is ordered. A hold keeps the present one, or fills it to the floor. An order
   * above the maximum only keeps runners, and starts none: it counts jobs whose end has not been
   * heard of.
   */
  @Internal
  public int wanted(int present) {
    Command.Scale order = standing.order();
    int most = Math.max(present, Schedules.limits(pool.spec(), now).maxRunners());
    return order != null ? Math.min(order.desired(), most) : Math.max(present, floor);
  }

  boolean isBusy(RunnerPod pod) {
    return standing.workOf(pod.name()) == Command.Work.BUSY;
  }
}
