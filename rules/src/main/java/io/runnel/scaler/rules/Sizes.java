package io.runnel.scaler.rules;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec.Limits;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Schedules;
import io.runnel.schemas.Size;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.decision.Change.PoolChange;
import io.runnel.schemas.event.SetSession.Condition;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Pool.Sizing;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out one pool's size, and tells the log and the actuator if it changed. */
final class Sizes {
  private final Turn turn;
  private final PoolLoad load;
  private final Pool pool;
  private final Limits limits;

  /** What the jobs call for, before the minimum and the maximum. */
  private final int demand;

  /** The same within them. */
  private final int wanted;

  private final int help;
  private final Suspects suspects;

  private Sizes(Turn turn, PoolLoad load) {
    this.turn = turn;
    this.load = load;
    this.pool = load.pool();
    this.limits = Availability.limits(turn, load);
    this.suspects = Suspects.of(turn, load);
    this.help = !load.overdue.isEmpty() && load.jobs() < Availability.capacity(turn, load) ? 1 : 0;
    long needed = (long) load.jobs() + limits.minIdle() + backlogAskedFor();
    long usual = Math.max(limits.minRunners(), needed);
    // Help comes on top of the minimum. Suspects are no supply, but at most double the pool.
    long helped = Math.max(usual + help, needed + Math.min(usual, suspects.names().size()));
    this.demand = (int) Math.min(Integer.MAX_VALUE, helped > usual ? helped : needed);
    this.wanted = Math.min(limits.maxRunners(), Math.max(limits.minRunners(), demand));
  }

  static void resize(Turn turn, PoolId id) {
    PoolLoad load = turn.state.pool(id);
    if (load != null) {
      turn.workOn(load.pool());
      new Sizes(turn, load).resize();
    }
  }

  /**
   * The scale-down delay keeps runners that exist. It starts none in place of one that has gone.
   */
  static void lowerHeld(Turn turn, PoolLoad load) {
    Sizing was = load.pool().sizing();
    if (load.spec().runners().oneJob() && was.held() > 0) {
      turn.state.put(
          load.pool()
              .withSizing(
                  new Sizing(
                      was.size(),
                      was.reason(),
                      was.message(),
                      was.held() - 1,
                      was.roseAt(),
                      was.wantedAt(),
                      was.due(),
                      was.suspects())));
    }
  }

  private void resize() {
    Sizing was = pool.sizing();
    Instant roseAt = wanted > was.held() ? turn.now : was.roseAt();
    Instant delayEnds = roseAt.plus(pool.spec().scaleDownDelay());
    boolean available = Availability.isAvailable(turn, load);
    boolean delayed =
        was.held() > wanted && !turn.hasCome(delayEnds) && available && pool.cap() == null;
    int held = delayed ? Math.min(was.held(), limits.maxRunners()) : wanted;

    Instant adoptionEnds = pool.foundAt().plus(turn.state.timing().adoptionHold());
    int adopted = turn.hasCome(adoptionEnds) ? 0 : found();
    int desired = Math.max(load.running(), Math.max(held, adopted));

    Size size =
        new Size(
            desired,
            load.observed(),
            load.reserved.size(),
            load.running(),
            load.idle.size(),
            available);
    Condition session = Availability.sessionOf(turn, load);
    Why why =
        session != Condition.OPEN && !Availability.isDraining(turn, load)
            ? unheard(session)
            : adopted > held
                ? new Why(
                    Reason.ADOPTION_HOLD,
                    "keeps the "
                        + adopted
                        + " that it was found with until "
                        + seconds(adoptionEnds))
                : held > wanted
                    ? new Why(
                        Reason.SCALE_DOWN_DELAY, "keeps " + held + " until " + seconds(delayEnds))
                    : why();
    Instant due =
        Deadlines.earlier(adopted > held ? adoptionEnds : null, held > wanted ? delayEnds : null);
    Instant wantedAt =
        desired > was.size().desired() || turn.wanted.contains(pool.id())
            ? turn.now
            : was.wantedAt();
    publish(
        was,
        new Sizing(
            size,
            why.reason(),
            message(why),
            held,
            roseAt,
            wantedAt,
            Deadlines.earlier(due, otherDeadlines()),
            turn.state.mayUseFormat(2) ? suspects.names() : List.of()));
  }

  private void publish(Sizing was, Sizing is) {
    if (is.equals(was)) {
      return;
    }
    turn.state.put(pool.withSizing(is));
    Size size = is.size();
    boolean reworded = !is.message().equals(was.message());
    if (reworded || !size.equals(was.size())) {
      turn.record(new PoolChange(is.reason(), is.message(), pool.id(), size, null));
    }
    // Not for its wording, or each release that rewords would wake every pool.
    if (size.desired() != was.size().desired()
        || size.running() != was.size().running()
        || size.reserved() != was.size().reserved()
        || is.reason() != was.reason()
        || !is.wantedAt().equals(was.wantedAt())
        || !is.suspects().equals(was.suspects())) {
      turn.order(order(pool.id(), is));
    }
  }

  static Command.Scale order(PoolId pool, Sizing sizing) {
    Size size = sizing.size();
    return new Command.Scale(
        pool,
        size.desired(),
        size.running(),
        size.reserved(),
        sizing.wantedAt(),
        sizing.reason(),
        sizing.message(),
        sizing.suspects());
  }

  /**
   * A capped pool goes on asking for runners for the jobs that nobody else can take. Its pending
   * pods are what makes a cluster add nodes, and what shows that the trouble is over.
   */
  private int backlogAskedFor() {
    Pool.Cap cap = pool.cap();
    boolean asks =
        cap != null
            && load.jobs() >= cap.jobs()
            && !Availability.isDraining(turn, load)
            && !Availability.isSilent(turn, load);
    Integer perRepository = limits.maxRunnersPerRepository();
    if (!asks || perRepository == null) {
      return asks ? load.backlog : 0;
    }
    return (int) load.backlogHeads.stream().filter(job -> load.jobsOf(job) < perRepository).count();
  }

  /** One-job runners would be made anew beyond the maximum, and whoever made them drains them. */
  private int found() {
    int found = pool.report().found();
    return pool.spec().runners().oneJob() ? Math.min(found, limits.maxRunners()) : found;
  }

  private static Why unheard(@Nullable Condition session) {
    return session == Condition.CONTESTED
        ? new Why(Reason.SET_CONTESTED, "waits for another listener to leave its scale set")
        : new Why(Reason.SET_UNHEARD, "hears nothing from its scale set");
  }

  private Why why() {
    Pool.Cap cap = pool.cap();
    if (Availability.isDraining(turn, load)) {
      return new Why(Reason.DRAINING, "is draining");
    } else if (Availability.isSilent(turn, load)) {
      return new Why(Reason.CLUSTER_SILENT, "is in a cluster that fell silent");
    } else if (cap != null) {
      return new Why(
          cap.raiseAt() == null ? cap.cause().reason() : Reason.POOL_RECOVERING,
          Caps.describe(cap));
    } else if (!suspects.names().isEmpty()) {
      return new Why(
          Reason.SUSPECT_RUNNERS,
          "doubts " + Matching.name(suspects.names()) + ", which stood idle beside an overdue job");
    } else if (demand >= limits.maxRunners()) {
      return new Why(Reason.MAXIMUM, "is at its maximum of " + limits.maxRunners());
    } else if (demand < limits.minRunners()) {
      return new Why(Reason.MINIMUM, "stays at its minimum of " + limits.minRunners());
    } else if (help > 0) {
      return new Why(Reason.OVERDUE_HELP, "starts one more for an overdue job");
    }
    return new Why(
        Reason.DEMAND, limits.minIdle() == 0 ? null : "keeps " + limits.minIdle() + " idle");
  }

  private String message(Why why) {
    return load.running()
        + " running, "
        + load.reserved.size()
        + " reserved"
        + (why.clause() == null ? "." : "; the pool " + why.clause() + ".");
  }

  private @Nullable Instant otherDeadlines() {
    if (turn.isOverspent()) {
      return turn.now;
    }
    return Deadlines.earlier(
        Deadlines.earlier(suspects.next(), Schedules.nextChange(pool.spec(), turn.now)),
        Deadlines.earlier(Caps.deadline(turn, load), JobTimers.nextUnclaimed(turn, load)));
  }

  private static Instant seconds(Instant instant) {
    return instant.truncatedTo(ChronoUnit.SECONDS);
  }

  /** The clause continues "the pool". */
  private record Why(Reason reason, @Nullable String clause) {}
}
