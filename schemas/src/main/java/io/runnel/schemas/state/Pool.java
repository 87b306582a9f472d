package io.runnel.schemas.state;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Since;
import io.runnel.schemas.Size;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Doc("A pool as it was declared, and as the rules last sized it.")
public record Pool(
    PoolReport report,
    @Doc("The actuator's session that last declared it.") long session,
    @Doc("When the log first heard of it. The report keeps the replicas of that moment.")
        Instant foundAt,
    @Doc("By an operator's order, as opposed to its spec.") boolean drained,
    @Nullable Cap cap,
    @Doc("The repository whose turn in the backlog came last.") @Nullable String servedLast,
    Sizing sizing)
    implements Stored.Entry {

  public static String key(PoolId id) {
    return "pool/" + id;
  }

  @Override
  public String key() {
    return key(id());
  }

  public PoolId id() {
    return report.id();
  }

  public PoolSpec spec() {
    return report.spec();
  }

  /** What its actuator reports, or else what it is still capped for. */
  @Internal
  public @Nullable Trouble trouble() {
    return report.trouble() == null && cap != null ? cap.cause() : report.trouble();
  }

  public Pool withCap(@Nullable Cap changed) {
    return new Pool(report, session, foundAt, drained, changed, servedLast, sizing);
  }

  public Pool withDrained(boolean changed) {
    return new Pool(report, session, foundAt, changed, cap, servedLast, sizing);
  }

  public Pool withServedLast(String changed) {
    return new Pool(report, session, foundAt, drained, cap, changed, sizing);
  }

  public Pool withSizing(Sizing changed) {
    return new Pool(report, session, foundAt, drained, cap, servedLast, changed);
  }

  @Doc("How many jobs a troubled or recovering pool is trusted with.")
  public record Cap(
      int jobs,
      Trouble cause,
      @Doc("How often the trouble has come back.") int strikes,
      @Doc("When the cap next rises; null while the trouble lasts.") @Nullable Instant raiseAt) {}

  @Doc("A pool's size, and why.")
  public record Sizing(
      Size size,
      Reason reason,
      String message,
      @Doc("The runners that the scale-down delay keeps.") int held,
      @Doc("The delay runs from here.") Instant roseAt,
      @Doc("When a runner was last newly needed.") Instant wantedAt,
      @Doc("When time alone next changes something.") @Nullable Instant due,
      @Since(2) @Doc("The runners that the actuator was told to replace.") List<String> suspects) {

    public Sizing(
        Size size,
        Reason reason,
        String message,
        int held,
        Instant roseAt,
        Instant wantedAt,
        @Nullable Instant due) {
      this(size, reason, message, held, roseAt, wantedAt, due, List.of());
    }
  }
}
