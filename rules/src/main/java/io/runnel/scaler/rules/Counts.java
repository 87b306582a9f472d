package io.runnel.scaler.rules;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Reason;
import io.runnel.schemas.SetId;
import io.runnel.schemas.event.SetMessage.Statistics;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Job.Validity;
import io.runnel.schemas.state.ScaleSet;
import io.runnel.schemas.state.ScaleSet.Messages;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * GitHub's statistics correct what a scale set's messages add up to. They can be wrong either way,
 * so a job that they leave out keeps its place for a while, and one that only they tell of gets one
 * runner.
 */
final class Counts {
  private static final String NAMELESS = "(counted by GitHub)";

  private Counts() {}

  /** Returns how many of the jobs that GitHub counts are still disbelieved. */
  static int correct(Turn turn, ScaleSet set, Statistics statistics, int disbelieved) {
    SetLoads.Queue queue = turn.state.sets().queueOf(set.id());
    // Running jobs have their runners, be they ours or ARC's.
    int queued = Math.max(0, statistics.assigned() - statistics.running());
    while (queue.open.size() > queued && turn.spend()) {
      turn.state.put(Assignments.with(turn, queue.open.first(), Validity.UNCOUNTED));
    }
    while (queue.open.size() < queued && !queue.uncounted.isEmpty() && turn.spend()) {
      turn.state.put(Assignments.with(turn, queue.uncounted.last(), Validity.OPEN));
    }
    int unknown = queued - queue.open.size();
    unknown = unknown <= 0 ? 0 : Math.max(0, unknown - provided(turn, set.id(), statistics));
    int wanted = Math.min(set.capacity(), unknown - Math.min(unknown, disbelieved));
    while (queue.nameless.size() > wanted && turn.spend()) {
      Jobs.expire(
          turn,
          queue.nameless.last(),
          Reason.UNCOUNTED,
          "GitHub's statistics no longer count a job that no message has named.");
    }
    for (int nth = 0; queue.nameless.size() < wanted && turn.spend(); nth++) {
      addNameless(turn, set.id(), nth);
    }
    return Math.min(unknown, disbelieved);
  }

  /** With nobody listening, no message will end the set's queued jobs, so they get a deadline. */
  static void forget(Turn turn, SetId set) {
    SetLoads.Queue queue = turn.state.sets().queueOf(set);
    for (Job job : Stream.concat(queue.open.stream(), queue.nameless.stream()).toList()) {
      turn.state.put(Assignments.with(turn, job, Validity.UNCOUNTED));
    }
  }

  /** A runner that has stood idle for a nameless job shows that GitHub has miscounted. */
  static void doubt(Turn turn, Job job) {
    PoolLoad pool = turn.state.pool(job.pool());
    ScaleSet set = turn.state.set(requireNonNull(job.assignment()).set());
    Duration patience = turn.state.timing().overdueAfter();
    if (set != null
        && (pool == null
            || pool.idle.isEmpty()
            || !turn.hasCome(pool.idle.first().since().plus(patience)))) {
      turn.state.put(Assignments.with(turn, job, Validity.OPEN));
      return;
    }
    Jobs.expire(
        turn,
        job,
        Reason.UNCOUNTED,
        "GitHub counts a job for the scale set, but gave none to a runner that stood idle for it.");
    if (set != null) {
      Messages was = set.messages();
      turn.state.put(
          set.with(
              new Messages(was.number(), was.lastId(), was.statistics(), was.disbelieved() + 1)));
    }
  }

  /** Webhooks run ahead of the set: their jobs have a slot, or have started, before it says so. */
  private static int provided(Turn turn, SetId set, Statistics statistics) {
    int reserved = 0;
    int running = 0;
    for (PoolLoad pool : turn.state.sets().poolsOf(set)) {
      reserved += (int) pool.reserved.stream().filter(job -> job.assignment() == null).count();
      running += pool.running();
    }
    return reserved + Math.max(0, running - statistics.running());
  }

  private static void addNameless(Turn turn, SetId set, int nth) {
    long id = SameJobs.idOf(set + " " + turn.state.fleet().head().offset() + " " + nth);
    JobFacts facts =
        new JobFacts(
            NAMELESS,
            null,
            null,
            0,
            0,
            set.scope().name(),
            false,
            null,
            List.of(set.name()),
            turn.now);
    Assignments.enqueue(turn, id, facts, new Job.Assignment(set, "", Validity.OPEN, turn.now));
  }
}
