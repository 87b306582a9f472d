package io.runnel.actuator.template;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.runnel.actuator.cause.Advice;
import io.runnel.actuator.cause.Kubelet;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.cluster.Setback;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.target.Means;
import io.runnel.actuator.target.Situation;
import io.runnel.actuator.work.Backoff;
import io.runnel.actuator.work.Chores;
import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import io.runnel.schemas.Durations;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.command.Command;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A pool's runners from their first sighting on: protects, checks and removes them. */
final class Roster {
  private static final String REMOVING = "removing ";
  private static final Duration BUSY_BELIEVED = ofSeconds(30);
  private static final Duration ASK_AGAIN = ofSeconds(5);

  private final Means means;
  private final Teardown teardown;
  private final Access access;
  private final Chores chores;
  private final Chores protecting;
  private final Map<String, Runner> runners = new LinkedHashMap<>();
  private final Map<String, Runner> vanished = new LinkedHashMap<>();
  private final Backoff starts = new Backoff(ofMinutes(2));

  /** Protected since this pass read its pods, which therefore do not show it. */
  private final Set<String> justProtected = new HashSet<>();

  Roster(Means means, Teardown teardown, Access access) {
    this.access = access;
    this.means = means;
    this.teardown = teardown;
    this.chores = means.newChores();
    this.protecting = means.newChores();
  }

  /** Takes in the pods and marks. True if a pod has exited or gone since the last time. */
  boolean update(Situation situation) {
    chores.settle(situation.now());
    justProtected.clear();
    protecting.settle(situation.now());
    Map<String, Runner> absent = new LinkedHashMap<>(runners);
    boolean exited = false;
    for (RunnerPod pod : situation.pods()) {
      absent.remove(pod.name());
      Runner runner =
          runners.computeIfAbsent(pod.name(), unused -> new Runner(pod, situation.now()));
      exited |= runner.pod.phase() != pod.phase() && pod.phase() == RunnerPhase.GONE;
      runner.pod = pod;
      if (situation.standing().workOf(pod.name()) != Command.Work.NONE) {
        started(runner);
        runner.hadJob = true;
      }
    }
    runners.keySet().removeAll(absent.keySet());
    vanished.putAll(absent);
    vanished.values().removeIf(runner -> runner.stage == Runner.Stage.REMOVED);
    return exited || !absent.isEmpty();
  }

  /** Those that count towards the pool's size. */
  List<Runner> live(Situation situation) {
    return situation.live().stream()
        .map(pod -> requireNonNull(runners.get(pod.name())))
        .filter(runner -> runner.stage != Runner.Stage.REMOVED)
        .toList();
  }

  boolean includes(String runner) {
    return runners.containsKey(runner) || vanished.containsKey(runner);
  }

  boolean isIdle() {
    return runners.isEmpty() && vanished.isEmpty() && chores.isIdle();
  }

  /** False while a runner may yet turn out to have failed. One that is being deleted cannot. */
  boolean haveAllStarted() {
    return runners.values().stream()
        .allMatch(it -> it.hasStarted() || it.stage == Runner.Stage.REMOVED || it.isBeingDeleted());
  }

  /** Set back when runners fail to start, and reset by one that does start. */
  Backoff starts() {
    return starts;
  }

  void tend(Situation situation) {
    for (Runner runner : runners.values()) {
      if (runner.stage != Runner.Stage.STAYING
          || runner.isBeingDeleted()
          || runner.isProbed(situation.now())) {
        continue;
      }
      Command.Mark mark = situation.standing().marks().get(runner.name());
      if (runner.pod.phase() == RunnerPhase.GONE) {
        bury(runner);
      } else if (mark != null && mark.work() == Command.Work.DONE) {
        if (runner.pod.set() != null) {
          // A scale set has been seen to call a job completed while it ran.
          protect(runner.pod, Blueprint.PROTECTION);
        }
        if (means.isDue(mark.since().plus(means.timing().cleanupAfter()), situation.now())) {
          remove(
              runner,
              Reason.OUTLIVED_JOB,
              "Removed, since it ran on long after its job had ended.");
        }
      } else if (runner.hadJob || situation.now().isBefore(runner.busyUntil)) {
        protect(runner.pod, Blueprint.PROTECTION);
        if (runner.pod.set() != null) {
          checkRegistered(runner, situation.now());
        }
      } else if (runner.isInDoubt(situation.now())
          && runner.pod.phase() != RunnerPhase.UNSCHEDULABLE) {
        checkOnline(runner, situation.now());
      } else if (runner.trustedUntil.isBefore(Instant.MAX) && !runner.isInDoubt(situation.now())) {
        means.wakeAt(runner.trustedUntil);
      }
    }
    for (RunnerPod made : situation.neighbours()) {
      Runner maker = runners.get(made.madeBy());
      if (maker != null && maker.pod.isAlive() && made.isAlive()) {
        protect(made, Blueprint.protection(made, maker.pod));
      }
    }
    vanished.values().stream()
        .filter(it -> it.stage == Runner.Stage.STAYING)
        .forEach(this::clearUpAfter);
  }

  /** False while GitHub's word that it is busy is believed, and for a while after a failure. */
  boolean mayRemove(Runner runner, Instant now) {
    return !now.isBefore(runner.busyUntil) && !chores.isResting(REMOVING + runner.name());
  }

  /** When GitHub cannot be asked, the runner stays. */
  void remove(Runner runner, Reason reason, String message) {
    if (!mayRemove(runner, means.now())) {
      return;
    }
    RunnerPod pod = runner.pod;
    take(
        runner,
        () -> teardown.remove(pod),
        removed -> {
          if (removed) {
            means.record(pod.name(), reason, message);
          } else {
            runner.stage = Runner.Stage.STAYING;
            runner.busyUntil = means.now().plus(BUSY_BELIEVED);
            started(runner);
            runner.seenOnline = true;
          }
        });
  }

  /** A runner exits with 0 on most failures too. GitHub removes the one that has had its job. */
  private void bury(Runner runner) {
    RunnerPod pod = runner.pod;
    boolean hadJob = runner.hadJob;
    String how = Objects.requireNonNullElse(pod.detail(), "no exit code");
    take(
        runner,
        () -> {
          Optional<String> failure =
              !hadJob && tryToDeregister(pod) ? Optional.of(explain(pod)) : Optional.empty();
          teardown.delete(pod);
          return failure;
        },
        failure -> {
          means.record(
              pod.name(),
              Reason.RUNNER_EXITED,
              "Removed its pod, which had ended%s: %s."
                  .formatted(failure.isPresent() ? " without a job" : "", how));
          failure
              .map(why -> "Runners end without taking a job: " + why)
              .map(message -> new Trouble(Reason.RUNNERS_FAILING, message))
              .ifPresent(trouble -> starts.stumble(trouble, means.now()));
        });
  }

  /** The log goes with the pod, so it is read first. */
  private String explain(RunnerPod pod) {
    Setback setback = pod.setback();
    return setback == null
        ? "the kubelet gives no cause. Read the Events of the pool's pods."
        : Advice.explain(
            setback, new Kubelet(means.api(), means.namespace()).lastWords(pod, setback));
  }

  /** Someone else deleted the pod, or it was evicted. */
  private void clearUpAfter(Runner runner) {
    RunnerPod pod = runner.pod;
    take(
        runner,
        () -> {
          teardown.deleteHookObjects(pod);
          means.api().delete(Kind.SECRET, means.namespace(), pod.name());
          return tryToDeregister(pod);
        },
        deregistered ->
            means.record(
                pod.name(),
                deregistered ? Reason.DEAD_REGISTRATION : Reason.ORPHANED_SECRET,
                "Removed its Secret%s, since its pod has gone."
                    .formatted(deregistered ? " and registration" : "")));
  }

  /** For a runner that is past taking a job. What this misses, the janitor finds. */
  private boolean tryToDeregister(RunnerPod pod) {
    try {
      // The Actions service also says that it has removed a runner that was gone.
      return (pod.set() == null
              || teardown.registrar(pod).find(pod.name(), Priority.REPAIR).isPresent())
          && teardown.deregister(pod) == Runners.Removal.REMOVED;
    } catch (GitHubException e) {
      return false;
    }
  }

  private <T> void take(Runner runner, Supplier<T> work, Consumer<T> done) {
    String key = REMOVING + runner.name();
    boolean begun =
        chores.start(
            key,
            work,
            outcome -> {
              runner.stage = Runner.Stage.REMOVED;
              done.accept(outcome);
            },
            failure -> {
              runner.stage = Runner.Stage.STAYING;
              access.refused(failure);
              chores.rest(key, failure);
            });
    if (begun) {
      runner.stage = Runner.Stage.ASKED;
    }
  }

  private void protect(RunnerPod pod, Object patch) {
    if (!pod.labels().containsKey(Blueprint.BUSY_LABEL) && !justProtected.contains(pod.name())) {
      protecting.start(
          "protecting " + pod.name(),
          () -> means.api().patch(Kind.POD, means.namespace(), pod.name(), patch),
          patched -> {
            means.cache(Kind.POD, patched);
            justProtected.add(pod.name());
          });
    }
  }

  /** A ready pod proves nothing, so GitHub is asked: at the deadline, or sooner after failures. */
  private void checkOnline(Runner runner, Instant now) {
    RunnerPod pod = runner.pod;
    Instant deadline = pod.since().plus(means.timing().runnerStartTimeout());
    boolean late = means.isDue(deadline, now);
    if (!late
        && !runner.seenOnline
        && (starts.trouble() == null || pod.phase() != RunnerPhase.READY)) {
      return;
    }
    String key = "checking " + pod.name();
    chores.start(
        key,
        () -> teardown.registrar(pod).find(pod.name(), Priority.REPAIR),
        registration -> {
          chores.rest(key, ASK_AGAIN);
          if (registration.filter(it -> mayBeOnline(it, runner)).isPresent()) {
            started(runner);
            runner.seenOnline = true;
            if (pod.set() != null && registration.orElseThrow().busy()) {
              runner.busyUntil = means.now().plus(BUSY_BELIEVED);
            }
            // A set can be deleted under its runners, and asking costs no quota there.
            runner.trustedUntil =
                pod.set() == null ? Instant.MAX : means.now().plus(means.timing().cleanupAfter());
          } else if ((late || runner.seenOnline) && runner.isIdle() && runner.pod.isAlive()) {
            // It may have been online for long, which says nothing against the pool.
            if (runner.pod.phase() == RunnerPhase.READY
                && (registration.isEmpty()
                    || runner.seenOnline
                    || runner.firstSeen.isAfter(deadline))) {
              String how = registration.isEmpty() ? "no longer knows it." : "has it offline.";
              remove(runner, Reason.SUSPECT_REPLACED, "Removed, since GitHub " + how);
            } else {
              giveUpOn(runner);
            }
          }
        });
  }

  /** A set does not always tell of a job's end, and its runner may then never exit. */
  private void checkRegistered(Runner runner, Instant now) {
    RunnerPod pod = runner.pod;
    String key = "checking " + pod.name();
    Duration interval = means.timing().cleanupAfter();
    if (means.isDue(runner.firstSeen.plus(interval), now)) {
      chores.start(
          key,
          () -> teardown.registrar(pod).hasDropped(pod.name(), pod.since()),
          dropped -> {
            chores.rest(key, interval);
            if (dropped && runner.dropped && runner.stage == Runner.Stage.STAYING) {
              remove(
                  runner,
                  Reason.OUTLIVED_JOB,
                  "Removed, since it ran on long after GitHub had dropped it.");
            }
            runner.dropped = dropped;
          });
    }
  }

  /** The Actions service need not say whether a runner is online. */
  private static boolean mayBeOnline(Runners.Registration registration, Runner runner) {
    return registration.isOnline()
        || registration.busy()
        || (registration.status().equals("unknown") && runner.pod.phase() == RunnerPhase.READY);
  }

  private void giveUpOn(Runner runner) {
    String detail = runner.pod.detail();
    String cause =
        "did not come online within "
            + Durations.format(means.timing().runnerStartTimeout())
            + (detail == null ? "" : " (" + detail + ")");
    remove(runner, Reason.NEVER_ONLINE, "Removed, since it " + cause + ".");
    starts.fail(
        new Trouble(
            Reason.RUNNERS_FAILING,
            "A runner " + cause + ". Check the image, and that pods can reach GitHub."),
        means.now());
  }

  private void started(Runner runner) {
    if (!runner.hasStarted()) {
      starts.reset();
    }
  }
}
