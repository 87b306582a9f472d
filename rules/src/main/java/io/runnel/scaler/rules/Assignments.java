package io.runnel.scaler.rules;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.runnel.schemas.Durations;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.SetId;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.event.SetMessage;
import io.runnel.schemas.event.SetMessage.Item;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Job.Assignment;
import io.runnel.schemas.state.Job.Validity;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a scale set's word on an assignment does to the job that it means. */
final class Assignments {
  /** How long a job keeps its place for the assignment that may follow a cancelled one. */
  private static final Duration REASSIGNED_WITHIN = ofSeconds(30);

  /** GitHub itself takes an assignment back after about five minutes with no runner. */
  private static final Duration UNCOUNTED_FOR = ofMinutes(10);

  private Assignments() {}

  /** Whether only GitHub's statistics tell of the job. */
  static boolean isNameless(Job job) {
    return job.assignment() != null && job.assignment().id().isEmpty();
  }

  static boolean isLapseOfAKnownJob(Turn turn, Item item) {
    return item.step() == SetMessage.Step.COMPLETED
        && item.runner() == null
        && holderOf(turn, item).isPresent();
  }

  /** Opens the story of a job that a set has told of first. */
  static String introduction(Job job) {
    Assignment assignment = job.assignment();
    if (assignment == null || job.state() != JobState.WAITING) {
      return "";
    }
    return isNameless(job)
        ? "GitHub's statistics count a job for the scale set "
            + assignment.set()
            + " that no message has named. "
        : "The job is assigned to the scale set " + assignment.set() + ". ";
  }

  static void apply(Turn turn, SetId set, Item item) {
    long ended = SameJobs.endedOn(turn, item.facts(), item.runner());
    if (ended != 0 && onRunner(turn, item).isEmpty()) {
      holderOf(turn, item).ifPresent(holder -> disown(turn, holder, ended));
      if (item.step() == SetMessage.Step.STARTED) {
        return;
      }
    }
    switch (item.step()) {
      case ASSIGNED -> assign(turn, set, item);
      case STARTED -> start(turn, set, item);
      case COMPLETED -> complete(turn, item);
    }
  }

  static @Nullable Instant deadline(Job job, Timing timing) {
    Assignment assignment = job.assignment();
    if (assignment == null || !job.state().isQueued()) {
      return null;
    }
    return switch (assignment.validity()) {
      case OPEN -> isNameless(job) ? assignment.since().plus(timing.overdueAfter()) : null;
      case UNCOUNTED -> assignment.since().plus(UNCOUNTED_FOR);
      case LAPSED -> assignment.since().plus(REASSIGNED_WITHIN);
    };
  }

  static void fire(Turn turn, Job job) {
    if (isNameless(job)) {
      Counts.doubt(turn, job);
    } else if (!Job.isProvisional(job.id())) {
      Jobs.note(
          turn,
          job.withAssignment(null),
          Reason.ASSIGNMENT_LAPSED,
          "The job is no longer the scale set's. It stays queued until GitHub says otherwise.");
    } else if (requireNonNull(job.assignment()).validity() == Validity.LAPSED) {
      Jobs.end(turn, job, Reason.COMPLETED, "Completed (cancelled) without a runner.");
    } else {
      Jobs.expire(
          turn,
          job,
          Reason.UNCOUNTED,
          "GitHub's statistics have not counted the job for "
              + Durations.format(UNCOUNTED_FOR)
              + ".");
    }
  }

  /** Places a job that no message of this turn tells of. */
  static void enqueue(Turn turn, long id, JobFacts facts, Assignment assignment) {
    Item item = new Item(SetMessage.Step.ASSIGNED, assignment.id(), facts, null, null, null, null);
    Placement.place(
        turn,
        JobUpdates.unplaced(turn, update(id, Status.QUEUED, item), null).withAssignment(assignment),
        null);
  }

  /** What was assigned to a set that is gone may be assigned to the one made in its place. */
  static void lapseAll(Turn turn, SetId set) {
    SetLoads.Queue queue = turn.state.sets().queueOf(set);
    for (Job job : Stream.concat(queue.open.stream(), queue.uncounted.stream()).toList()) {
      keepPlace(turn, job, "The scale set was made anew.");
    }
  }

  static Job with(Turn turn, Job job, Validity validity) {
    Assignment was = requireNonNull(job.assignment());
    return job.withAssignment(new Assignment(was.set(), was.id(), validity, turn.now));
  }

  /** The job's assignment turns out to be that of a namesake. */
  private static void disown(Turn turn, Job holder, long namesake) {
    if (Job.isProvisional(holder.id()) && holder.state().isQueued()) {
      SameJobs.retire(turn, holder, namesake);
    } else {
      turn.state.put(holder.withAssignment(null));
    }
  }

  private static void assign(Turn turn, SetId set, Item item) {
    // Where a request's id names the assignment, the next one may have the same.
    if (holderOf(turn, item)
        .map(Job::assignment)
        .filter(it -> it.validity() != Validity.LAPSED)
        .isPresent()) {
      return;
    }
    Assignment assignment = new Assignment(set, item.assignment(), Validity.OPEN, turn.now);
    Job known = unclaimed(turn, set, item).orElse(null);
    JobUpdate update =
        update(
            known == null ? SameJobs.freeId(turn, item.facts()) : known.id(), Status.QUEUED, item);
    turn.hear(update);
    if (known == null) {
      Placement.place(
          turn, JobUpdates.unplaced(turn, update, null).withAssignment(assignment), null);
      return;
    }
    Job assigned = known.with(known.evidence().withDoubtedAt(null)).withAssignment(assignment);
    if (known.state() == JobState.WAITING) {
      Placement.place(turn, assigned, null);
    } else {
      Jobs.note(
          turn,
          assigned,
          Reason.ASSIGNED,
          "GitHub assigned the job to the scale set "
              + set
              + (known.assignment() == null ? "." : " again."));
    }
  }

  /** The runner's name is exact where the job's is not, so a job that is known to be on it wins. */
  private static void start(Turn turn, SetId set, Item item) {
    Job job =
        onRunner(turn, item)
            .or(() -> holderOf(turn, item))
            .or(() -> unclaimed(turn, set, item))
            .orElse(null);

    JobUpdate update =
        update(
            job == null ? SameJobs.freeId(turn, item.facts()) : job.id(), Status.IN_PROGRESS, item);
    turn.hear(update);
    Assignment assignment = new Assignment(set, item.assignment(), Validity.OPEN, turn.now);
    // A webhook may have been taken for the job's twin, and then the two swap assignments.
    holderOf(turn, item)
        .filter(twin -> twin.id() != update.jobId())
        .ifPresent(twin -> swap(turn, twin, requireNonNull(job)));
    Job started =
        (job == null ? JobUpdates.unplaced(turn, update, null) : job).withAssignment(assignment);
    if (job != null
        && job.state() == JobState.RUNNING
        && Objects.equals(job.runner(), item.runner())) {
      turn.state.put(started);
    } else {
      Runners.assign(
          turn, started.with(started.evidence().withStartedAt(item.startedAt())), item.runner());
    }
  }

  private static void swap(Turn turn, Job twin, Job job) {
    if (job.assignment() == null) {
      disown(turn, twin, job.id());
    } else {
      turn.state.put(twin.withAssignment(job.assignment()));
    }
  }

  /** It makes no job: one that is not live has been ended by a webhook, or was never ours. */
  private static void complete(Turn turn, Item item) {
    Job job = onRunner(turn, item).or(() -> holderOf(turn, item)).orElse(null);
    if (job != null && item.runner() == null) {
      if (job.state().isQueued()) {
        lapse(turn, job);
        return;
      }
      if (!Job.isProvisional(job.id())) {
        // A runner outside the set has the job, or a later assignment has. GitHub is asked about
        // its end.
        turn.state.put(job.withAssignment(null));
        return;
      }
    }
    Job ended = job != null ? job : Losses.lostOn(turn, item.runner());
    if (ended != null) {
      JobUpdate update = update(ended.id(), Status.COMPLETED, item);
      JobUpdates.apply(turn, update);
    }
  }

  /** The assignment that follows may have come first, and been taken for another job. */
  private static void lapse(Turn turn, Job job) {
    Instant assignedAt = job.evidence().moments().get(0);
    Job again =
        turn.state.sets().named(job.facts()).stream()
            .filter(
                twin ->
                    Job.isProvisional(twin.id())
                        && twin.state().isQueued()
                        && twin.assignment() != null)
            .filter(twin -> twin.evidence().moments().get(0).isAfter(assignedAt))
            .filter(twin -> !turn.hasCome(twin.evidence().moments().get(0).plus(REASSIGNED_WITHIN)))
            .findFirst()
            .orElse(null);
    if (again == null) {
      keepPlace(turn, job, "GitHub cancelled the assignment.");
    } else {
      SameJobs.retire(turn, again, job.id());
      Jobs.note(
          turn,
          job.withAssignment(again.assignment()),
          Reason.ASSIGNED,
          "GitHub took the assignment back, and made it again.");
    }
  }

  private static void keepPlace(Turn turn, Job job, String why) {
    Jobs.note(
        turn,
        with(turn, job, Validity.LAPSED),
        Reason.ASSIGNMENT_LAPSED,
        why
            + " The job keeps its place for "
            + Durations.format(REASSIGNED_WITHIN)
            + ", in case it is assigned again.");
  }

  private static Optional<Job> holderOf(Turn turn, Item item) {
    return turn.state.sets().named(item.facts()).stream()
        .filter(job -> job.assignment() != null && job.assignment().id().equals(item.assignment()))
        .findFirst();
  }

  private static Optional<Job> onRunner(Turn turn, Item item) {
    return turn.state.sets().named(item.facts()).stream()
        .filter(job -> item.runner() != null && item.runner().equals(job.runner()))
        .findFirst();
  }

  /** A job of that name whose last assignment lapsed, or else one that only a webhook told of. */
  private static Optional<Job> unclaimed(Turn turn, SetId set, Item item) {
    return turn.state.sets().named(item.facts()).stream()
        .filter(
            job ->
                job.assignment() == null
                    ? SameJobs.fits(turn, set, job.facts())
                    : job.assignment().validity() == Validity.LAPSED)
        .min(
            Comparator.comparing((Job job) -> job.assignment() == null)
                .thenComparing(job -> !job.state().isQueued()));
  }

  private static JobUpdate update(long id, Status status, Item item) {
    return new JobUpdate(
        id,
        status,
        item.facts(),
        item.runner(),
        item.conclusion(),
        item.startedAt(),
        item.completedAt(),
        JobUpdate.Source.SCALE_SET,
        null,
        null);
  }
}
