package io.runnel.sandbox.github;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Gives queued jobs to scale sets, and tells each set what becomes of them. Under the lock. */
final class Assignments {
  private static final int MOST_LAPSES = 3;

  private final ScaleSets sets;
  private final Jobs jobs;
  private final Random random;

  /** By job, also once it has ended. */
  private final Map<Long, Assignment> latest = new HashMap<>();

  private final Map<Long, Integer> lapses = new HashMap<>();
  private final Set<Long> stranded = new HashSet<>();

  Assignments(ScaleSets sets, Jobs jobs, Random random) {
    this.sets = sets;
    this.jobs = jobs;
    this.random = random;
  }

  /** Any runner of a set takes any of the set's jobs, and no other. */
  boolean mayTake(Runner runner, Job job) {
    HostedSet own = sets.setOf(runner).orElse(null);
    if (own != null) {
      return own.assigned.containsKey(job.id());
    }
    return (open(job.id()) == null || sets.habits().sharesAssigned)
        && jobs.fits(job.spec(), new Scope(runner.scope()), runner.groupId(), runner.labels());
  }

  /** Offers or assigns these jobs, oldest first. True if any was assigned. */
  boolean distribute(Iterable<Long> queue) {
    var roomy = new ArrayList<>(sets.all().stream().filter(HostedSet::hasRoom).toList());
    boolean any = false;
    for (long id : queue) {
      if (roomy.isEmpty()) {
        break;
      }
      if (open(id) == null && !stranded.contains(id)) {
        any |= distribute(jobs.get(id), roomy);
      }
    }
    return any;
  }

  private boolean distribute(Job job, List<HostedSet> roomy) {
    var rivals =
        new ArrayList<>(
            roomy.stream()
                .filter(set -> !set.missed.contains(job.id()) && !set.offered.containsKey(job.id()))
                .filter(set -> fits(set, job))
                .toList());
    Collections.shuffle(rivals, random);
    for (HostedSet set : rivals) {
      boolean assigned = hand(set, job);
      if (!set.hasRoom()) {
        roomy.remove(set);
      }
      if (assigned) {
        return true;
      }
    }
    return false;
  }

  /** True if the job is now the set's, and false if it is only offered. */
  private boolean hand(HostedSet set, Job job) {
    var assignment = Assignment.of(set, job, sets.habits().flavour);
    if (assignment.wasOffered()) {
      set.offered.put(job.id(), assignment);
      tell(set, assignment.available(job));
      return false;
    }
    assign(assignment);
    return true;
  }

  /** The requests that the set has won. One that it holds already is won again. */
  List<Long> acquire(HostedSet set, List<Long> requests) {
    for (Assignment offer : List.copyOf(set.offered.values())) {
      if (requests.contains(offer.requestId())) {
        withdrawOffers(offer.job());
        assign(offer.acquiredNow());
      }
    }
    jobs.assign();
    return set.assigned.values().stream()
        .map(Assignment::requestId)
        .filter(requests::contains)
        .toList();
  }

  void changed(Job job) {
    if (job.fate() == Fate.QUEUED) {
      sets.all().stream()
          .filter(set -> sets.habits().strandsAtZero && set.capacity == 0)
          .forEach(set -> set.missed.add(job.id()));
      return;
    }
    withdrawOffers(job.id());
    Assignment assignment = open(job.id());
    if (assignment == null) {
      return;
    }
    HostedSet set = assignment.set();
    Runner runner = job.runner();
    boolean onOwnRunner = runner != null && sets.setOf(runner).isPresent();
    if (job.fate() == Fate.RUNNING && onOwnRunner) {
      tell(set, assignment.started(job));
      return;
    }
    set.assigned.remove(job.id());
    String result =
        switch (job.fate()) {
          case SUCCEEDED -> "succeeded";
          case LOST, FAILED -> "failed";
          default -> "canceled";
        };
    tell(set, assignment.completed(job, onOwnRunner ? runner : null, result));
  }

  void reassign(long id) {
    Assignment old = requireNonNull(open(id), () -> "job " + id + " is assigned to no set");
    Job job = jobs.get(id);
    if (job.fate() != Fate.QUEUED) {
      throw new IllegalStateException("job " + id + " is " + job.fate() + ", not QUEUED");
    }
    ObjectNode cancelled = old.completed(job, null, "canceled");
    old.set().assigned.remove(id);
    if (sets.habits().reassignsFirst) {
      hand(old.set(), job);
      tell(old.set(), cancelled);
    } else {
      tell(old.set(), cancelled);
    }
    jobs.assign();
  }

  void claimCompleted(long id, String result) {
    Assignment last = requireNonNull(latest.get(id), () -> "job " + id + " was never assigned");
    Job job = jobs.get(id);
    last.set().send(List.of(last.completed(job, job.runner(), result)));
  }

  void deleted(HostedSet set) {
    if (sets.habits().strandsWithSet) {
      stranded.addAll(set.assigned.keySet());
    }
    set.assigned.clear();
    set.offered.clear();
    jobs.assign();
  }

  private void assign(Assignment assignment) {
    long id = assignment.job();
    latest.put(id, assignment);
    assignment.set().assigned.put(id, assignment);
    tell(assignment.set(), assignment.assigned(jobs.get(id)));
    sets.after(
        sets.habits().assignmentLifetime,
        () -> {
          if (assignment.equals(open(id))
              && jobs.get(id).fate() == Fate.QUEUED
              && lapses.merge(id, 1, Integer::sum) <= MOST_LAPSES) {
            reassign(id);
          }
        });
  }

  private @Nullable Assignment open(long job) {
    Assignment last = latest.get(job);
    return last == null ? null : last.set().assigned.get(job);
  }

  private void withdrawOffers(long job) {
    sets.all().forEach(set -> set.offered.remove(job));
  }

  private boolean fits(HostedSet set, Job job) {
    return jobs.fits(job.spec(), set.scope, set.groupId, set.labels());
  }

  private void tell(HostedSet set, ObjectNode item) {
    if (!sets.habits().lostItems.contains(item.path("messageType").asString())) {
      set.send(List.of(item));
    }
  }
}
