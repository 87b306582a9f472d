package io.runnel.actuator.cause;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.cluster.Setback;
import io.runnel.actuator.target.Situation;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.command.Command;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides whether a pool's pods fail to start, and why. It does no I/O and reads no clock. */
final class Stall {
  /** A first failure to pull or mount often passes by itself. */
  static final Duration PATIENCE = ofSeconds(10);

  /** Moving the jobs away removes the pods that showed the cause, which has not gone with them. */
  static final Duration MEMORY = ofMinutes(3);

  private static final Duration AN_END_IS_NEWS = ofMinutes(1);

  /** A pod with what keeps it from running. */
  record Witness(RunnerPod pod, Setback setback) {}

  /** What is known since the trouble began. A predecessor leaves only its message. */
  private static final class Episode {
    private final Instant began;
    private final String template;
    private Instant seenAt;
    private String message = "";
    private @Nullable Witness witness;
    private boolean heard;

    Episode(Situation situation) {
      began = situation.now();
      seenAt = began;
      template = templateOf(situation);
    }
  }

  private Map<String, Instant> upSince = Map.of();
  private @Nullable Witness fromEvents;
  private @Nullable Witness firstToEnd;
  private @Nullable Episode episode;

  /** Carries on with the trouble that an earlier actuator reported. */
  void inherit(String message, Situation situation) {
    episode = new Episode(situation);
    episode.message = message;
  }

  void see(Situation situation) {
    noteWhoIsUp(situation);
    Witness witness =
        unused(situation).stream()
            .flatMap(pod -> testimony(pod, situation).stream())
            .findFirst()
            .orElse(null);
    if (witness == null) {
      episode = episode == null || isOver(episode, situation) ? null : episode;
      return;
    }
    if (episode == null) {
      episode = new Episode(situation);
    }
    episode.seenAt = situation.now();
    Witness known = episode.witness;
    if (known == null || saysMore(witness.setback(), known.setback())) {
      // A predecessor's message stands until there is as much to say.
      if (known != null || !episode.message.contains(witness.setback().toString())) {
        episode.message = message(witness.setback(), LastWords.NONE);
      }
      episode.witness = witness;
      episode.heard = !witness.setback().hasRun();
    } else if (!episode.heard) {
      episode.witness = witness;
    }
  }

  @Nullable Trouble trouble() {
    return episode == null ? null : new Trouble(Reason.PODS_NOT_STARTING, episode.message);
  }

  /** The oldest pod that is overdue although its status gives no cause. Its Events may. */
  Optional<RunnerPod> unexplained(Situation situation) {
    return unused(situation).stream()
        .filter(pod -> isPending(pod) && pod.setback() == null && isOverdue(pod, situation.now()))
        .findFirst();
  }

  void explain(RunnerPod pod, Optional<Setback> obstacle) {
    fromEvents = obstacle.map(setback -> new Witness(pod, setback)).orElse(null);
  }

  /** The container whose last words are still wanted. */
  Optional<Witness> unheard() {
    return Optional.ofNullable(episode == null || episode.heard ? null : episode.witness);
  }

  void hear(Witness witness, LastWords words) {
    if (episode != null
        && episode.witness != null
        && !saysMore(episode.witness.setback(), witness.setback())) {
      episode.message = message(witness.setback(), words);
      episode.heard = !words.text().isEmpty();
    }
  }

  private Optional<Witness> testimony(RunnerPod pod, Situation situation) {
    Setback setback = pod.setback();
    Instant now = situation.now();
    if (setback == null) {
      return Optional.ofNullable(fromEvents)
          .filter(it -> isPending(pod) && uid(it.pod()).equals(uid(pod)));
    }
    Witness witness = new Witness(pod, setback);
    Setback.Exit exit = setback.exit();
    boolean counts =
        switch (setback.state()) {
          case WAITING -> pod.isAlive() && isOverdue(pod, now);
          case RESTARTING -> exit != null && exit.isEarly();
          case RESTARTED ->
              exit != null && exit.isEarly() && now.isBefore(exit.at().plus(proofAgainst(setback)));
          // Where Runnel made the pod, GitHub is asked whether it had a job.
          case ENDED -> !situation.pool().ownsPods() && isOneOfSeveral(witness, now);
        };
    return counts ? Optional.of(witness) : Optional.empty();
  }

  /** One pod that fails is an accident. */
  private boolean isOneOfSeveral(Witness witness, Instant now) {
    if (!hasJustFailed(witness.setback(), now) || witness.pod().isAlive()) {
      return false;
    }
    if (firstToEnd == null || !hasJustFailed(firstToEnd.setback(), now)) {
      firstToEnd = witness;
    }
    return episode != null || !uid(firstToEnd.pod()).equals(uid(witness.pod()));
  }

  private static boolean hasJustFailed(Setback setback, Instant now) {
    Setback.Exit exit = setback.exit();
    return exit != null
        && exit.code() != 0
        && exit.isEarly()
        && now.isBefore(exit.at().plus(AN_END_IS_NEWS));
  }

  private boolean isOver(Episode current, Situation situation) {
    Instant now = situation.now();
    Duration proof = current.witness == null ? PATIENCE : proofAgainst(current.witness.setback());
    for (RunnerPod pod : situation.pods()) {
      Instant up = upSince.get(uid(pod));
      boolean proves =
          up != null
              && !up.isBefore(current.began)
              && (hasWork(pod, situation) || !now.isBefore(up.plus(proof)));
      if (proves || (situation.pool().ownsPods() && pod.exitCode() != null)) {
        return true;
      }
    }
    return !now.isBefore(current.seenAt.plus(MEMORY))
        || !templateOf(situation).equals(current.template);
  }

  /** How long a container must run to show that this is over. */
  private static Duration proofAgainst(Setback setback) {
    Setback.Exit exit = setback.exit();
    return exit == null ? Duration.ZERO : exit.lasted().multipliedBy(2).plus(PATIENCE);
  }

  private void noteWhoIsUp(Situation situation) {
    Map<String, Instant> up = new HashMap<>();
    for (RunnerPod pod : situation.pods()) {
      if (pod.phase() == RunnerPhase.READY || hasWork(pod, situation)) {
        up.put(uid(pod), upSince.getOrDefault(uid(pod), situation.now()));
      }
    }
    upSince = up;
  }

  /** The kubelet alternates between a failure and its back-off, and each pod words it anew. */
  private static boolean saysMore(Setback fresh, Setback known) {
    return !fresh.container().equals(known.container())
        || (!fresh.reason().equals(known.reason())
            && !(fresh.reason().equals("ImagePullBackOff") && known.reason().contains("Image"))
            && !(fresh.reason().equals("RunContainerError") && known.exit() != null));
  }

  private static String message(Setback setback, LastWords words) {
    return "Its pods do not start: " + Advice.explain(setback, words);
  }

  /** Oldest first. */
  private static List<RunnerPod> unused(Situation situation) {
    return situation.pods().stream()
        .filter(pod -> pod.deleteBy() == null && !hasWork(pod, situation))
        .sorted(Comparator.comparing(RunnerPod::since).thenComparing(RunnerPod::name))
        .toList();
  }

  private static boolean hasWork(RunnerPod pod, Situation situation) {
    return situation.standing().workOf(pod.name()) != Command.Work.NONE;
  }

  private static boolean isPending(RunnerPod pod) {
    return pod.phase() == RunnerPhase.STARTING && pod.pod().node() != null;
  }

  private static boolean isOverdue(RunnerPod pod, Instant now) {
    return !now.isBefore(pod.since().plus(PATIENCE));
  }

  private static String templateOf(Situation situation) {
    return situation.pool().manifest().at("/spec/template").toString();
  }

  private static String uid(RunnerPod pod) {
    return pod.pod().uid();
  }
}
