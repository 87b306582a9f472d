package io.runnel.actuator.target;

import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Declaration;
import io.runnel.schemas.Trouble;
import java.time.Instant;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Gives one pool its size. Only that pool's loop calls it. */
public interface Target {
  /** Which pods of the namespace are the pool's runners. The test is safe from any thread. */
  Predicate<RunnerPod> selector(Declaration pool);

  /** False while the selector is unknown, so that selecting no pod proves nothing. */
  default boolean knowsItsPods() {
    return true;
  }

  /** The size that the target has now, whoever set it. */
  int size(Situation situation);

  /** The size to keep for the adoption hold, if the pool is new to the log. */
  default int found(Situation situation) {
    return size(situation);
  }

  /** Takes the next step towards the order, or holds if there is none. */
  void apply(Situation situation);

  /** What keeps the target from growing. */
  @Nullable Trouble trouble(Situation situation);

  /** Set while someone else keeps changing the size. */
  default @Nullable String overwritten(Instant now) {
    return null;
  }

  /** Whether more is to be written in a moment, so that the status can wait. */
  default boolean isInABurst() {
    return false;
  }
}
