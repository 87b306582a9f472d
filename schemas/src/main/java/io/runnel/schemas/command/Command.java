package io.runnel.schemas.command;

import io.runnel.schemas.Doc;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Since;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

@Doc("The state that something in a cluster should be in. The last one under a key counts.")
public record Command(Order order) {

  /** All orders of a fleet share a partition, so an actuator reads them in the order given. */
  public sealed interface Order {
    /** The record's key within its fleet. It starts with the cluster's name and a slash. */
    String key();
  }

  @Doc("The size that a pool should have.")
  public record Scale(
      PoolId pool,
      @Doc("Busy runners included; those done with their one job left out.") int desired,
      int running,
      int reserved,
      @Doc("When a runner was last newly needed, even if the size stayed.") Instant wantedAt,
      Reason reason,
      String message,
      @Since(2) @Doc("Idle runners that an overdue job passed over. Replace each that is not busy.")
          List<String> suspects)
      implements Order {

    public Scale(
        PoolId pool,
        int desired,
        int running,
        int reserved,
        Instant wantedAt,
        Reason reason,
        String message) {
      this(pool, desired, running, reserved, wantedAt, reason, message, List.of());
    }

    public Scale withSuspects(List<String> changed) {
      return new Scale(pool, desired, running, reserved, wantedAt, reason, message, changed);
    }

    @Override
    public String key() {
      return pool.toString();
    }
  }

  @Doc("The pool is gone: let go of its target.")
  public record Retire(PoolId pool) implements Order {
    @Override
    public String key() {
      return pool.toString();
    }
  }

  @Doc("What one runner is doing. It has a key of its own, so that Scale stays small.")
  public record Mark(PoolId pool, String runner, Work work, Instant since) implements Order {
    @Override
    public String key() {
      return pool + "/" + runner;
    }

    /** The order that a tombstone under this key stands for. */
    static Mark none(String key) {
      String[] parts = key.split("/", 4);
      if (parts.length != 4) {
        throw new IllegalArgumentException("A tombstone under " + key + ", which names no runner");
      }
      return new Mark(new PoolId(parts[0], parts[1], parts[2]), parts[3], Work.NONE, Instant.EPOCH);
    }
  }

  @Doc("DONE: a one-job runner has had its job. NONE travels as a tombstone.")
  public enum Work {
    BUSY,
    DONE,
    NONE
  }

  @Doc("Answers a cluster's report, after all the commands that the report caused.")
  public record Answer(
      String cluster,
      String clusterUid,
      long session,
      long sequence,
      Verdict verdict,
      @Doc("Heartbeats must come at least five times as often.") Duration clusterTimeout)
      implements Order {
    @Override
    public String key() {
      return cluster + "/#" + clusterUid;
    }
  }

  @Doc("RESYNC: a report was missed, so open a new session. REFUSED: another cluster has the name.")
  public enum Verdict {
    ACCEPTED,
    RESYNC,
    REFUSED
  }

  public static Command ofTombstone(String key) {
    return new Command(Mark.none(key));
  }

  public boolean isTombstone() {
    return order instanceof Mark mark && mark.work() == Work.NONE;
  }
}
