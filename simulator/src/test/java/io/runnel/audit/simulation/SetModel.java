package io.runnel.audit.simulation;

import io.runnel.audit.simulation.PodModel.Activity;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.event.SetMessage;
import io.runnel.schemas.event.SetMessage.Item;
import io.runnel.schemas.event.SetMessage.Statistics;
import io.runnel.schemas.event.SetMessage.Step;
import io.runnel.schemas.event.SetSession;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A scale set at GitHub, and the ingest that listens to it. */
final class SetModel {
  static final SetId ID = SetId.of(new Scope(Scope.Kind.ORGANIZATION, "acme"), null, "builders");

  private static final Duration LAPSE = Duration.ofMinutes(5);
  private static final int MOST_LAPSES = 3;
  private static final Duration POLL = Duration.ofSeconds(50);

  final List<KubernetesModel> pools = new ArrayList<>();

  /** The jobs that have had more than one assignment. */
  final Set<Long> reassigned = new HashSet<>();

  boolean wasEverWrong;
  int jobs;

  private final FleetModel fleet;
  private final Timeline time;
  private final Dice dice;
  private final Deque<JobModel> unassigned = new ArrayDeque<>();
  private final Map<JobModel, String> assigned = new LinkedHashMap<>();
  private final List<Item> unsent = new ArrayList<>();
  private SetMessage unacknowledged;
  private Statistics counted;
  private boolean listening = true;
  private int capacity;
  private int miscount;
  private long number = 1;
  private long lastMessage;
  private long lastAssignment;

  SetModel(FleetModel fleet, Dice dice) {
    this.fleet = fleet;
    this.time = fleet.world.time;
    this.dice = dice;
    if (dice.nextBoolean()) {
      fleet.scaler.neverSent = input -> input instanceof JobUpdate update && owns(update.facts());
    }
    fleet.world.github.listeners.add(this::follow);
    fleet.scaler.listeners.add(step -> step.requests().forEach(this::hear));
    time.every(POLL, this::recount);
  }

  static boolean owns(JobFacts facts) {
    return facts.labels().contains(ID.name());
  }

  /** No runner can take the job until it is assigned. */
  void submit(JobModel job) {
    jobs++;
    unassigned.add(job);
    fleet.world.github.announce(job, Status.QUEUED);
    if (dice.oneIn(8)) {
      time.after(dice.nextInt(90_000), () -> fleet.world.github.end(job, "cancelled"));
    }
    changed();
  }

  void setListening(boolean changed) {
    listening = changed;
    counted = null;
    changed();
  }

  void setCountRight(boolean right) {
    miscount = right ? 0 : dice.nextBoolean() ? -100 : 1 + dice.nextInt(4);
    wasEverWrong = true;
  }

  /**
   * The new set is given the queued jobs. It knows no runner, and tells of no running job's end.
   */
  void makeAnew() {
    wasEverWrong = true;
    number++;
    lastMessage = 0;
    unsent.clear();
    unacknowledged = null;
    counted = null;
    assigned.keySet().removeIf(job -> job.status != Status.QUEUED);
    for (JobModel job : List.copyOf(assigned.keySet())) {
      reassigned.add(job.id);
      assign(job, 0);
    }
    pools.forEach(at -> at.pool.doing(Activity.IDLE).forEach(pod -> at.registrar.forget(pod.name)));
    changed();
  }

  private void hear(Request request) {
    if (request.question() instanceof Request.Listen wish && listening) {
      if (wish.session() == null) {
        time.after(
            100,
            () ->
                fleet.scaler.append(
                    new SetSession(ID, SetSession.Condition.OPEN, "session", "Open.")));
      }
      capacity = wish.capacity();
      changed();
    }
  }

  private void follow(JobModel job) {
    if (job.status == Status.COMPLETED) {
      unassigned.remove(job);
    }
    if (assigned.containsKey(job) && job.status != Status.QUEUED) {
      boolean ended = job.status == Status.COMPLETED;
      unsent.add(item(ended ? Step.COMPLETED : Step.STARTED, job, job.conclusion));
      if (ended) {
        assigned.remove(job);
      }
      changed();
    }
  }

  private void assign(JobModel job, int lapses) {
    String assignment = "assignment-" + ++lastAssignment;
    assigned.put(job, assignment);
    unsent.add(item(Step.ASSIGNED, job, null));
    time.after(
        LAPSE,
        () -> {
          if (lapses < MOST_LAPSES
              && job.status == Status.QUEUED
              && assignment.equals(assigned.get(job))) {
            Item lapse = item(Step.COMPLETED, job, "cancelled");
            reassigned.add(job.id);
            assign(job, lapses + 1);
            // Nobody knows in which order GitHub tells of the two.
            unsent.add(unsent.size() - dice.nextInt(2), lapse);
            changed();
          }
        });
  }

  private void changed() {
    time.after(dice.nextInt(2000), this::poll);
  }

  private void poll() {
    if (!listening || capacity == 0) {
      return;
    }
    while (assigned.size() < capacity && !unassigned.isEmpty()) {
      JobModel job = unassigned.remove();
      assign(job, 0);
      fleet.world.github.queue(job);
    }
    if (unacknowledged == null && !unsent.isEmpty()) {
      List<Item> items = unsent.subList(0, 1 + dice.nextInt(unsent.size()));
      unacknowledged = new SetMessage(ID, number, ++lastMessage, statistics(), List.copyOf(items));
      items.clear();
    }
    if (unacknowledged != null) {
      if (fleet.scaler.append(unacknowledged) && !dice.oneIn(10)) {
        counted = unacknowledged.statistics();
        unacknowledged = null;
      }
      changed();
    }
  }

  /** After a poll that brings nothing, ingest asks for the count. */
  private void recount() {
    Statistics now = statistics();
    if (listening
        && capacity > 0
        && unacknowledged == null
        && unsent.isEmpty()
        && !now.equals(counted)
        && fleet.scaler.append(new SetMessage(ID, number, 0, now, List.of()))) {
      counted = now;
    }
  }

  private Statistics statistics() {
    long running =
        assigned.keySet().stream().filter(job -> job.status == Status.IN_PROGRESS).count();
    return new Statistics(Math.max(0, assigned.size() + miscount), (int) running);
  }

  private Item item(Step step, JobModel job, String conclusion) {
    JobUpdate update = job.update(JobUpdate.Source.SCALE_SET, null);
    return new Item(
        step,
        assigned.get(job),
        job.facts,
        update.runner(),
        conclusion,
        update.startedAt(),
        update.completedAt());
  }
}
