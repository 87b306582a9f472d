package io.runnel.actuator.target;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.Cluster;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.work.Backoff;
import io.runnel.actuator.work.Pace;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Trouble;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * A target whose size is a number in a manifest, which another controller turns into pods. Each
 * kind makes a plan, and this carries it out: paced, retried, and watched for being overwritten.
 */
abstract class ReplicaTarget implements Target {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaTarget.class);
  private static final int OVERWRITES = 3;
  private static final Duration OVERWRITES_WITHIN = ofMinutes(15);

  /**
   * @param patches take the size from found to wanted; empty if nothing needs writing
   * @param again when the plan will be another although nothing has changed
   */
  record Plan(int found, int wanted, List<Patch> patches, @Nullable Instant again) {}

  record Patch(Ref object, Map<String, ?> body) {}

  final Means means;
  final Ref target;
  final Ref written;
  private final Suspects suspects;
  private final Pace pace = new Pace();
  private final Backoff backoff = new Backoff(ofSeconds(10));
  private final Deque<Instant> overwrites = new ArrayDeque<>();
  private @Nullable Integer expected;
  private String overwriter = "";
  private int askedFor;
  private Instant turn = Instant.EPOCH;
  private Instant burstUntil = Instant.EPOCH;

  /** The object that is written is the target itself, or an HRA in front of it. */
  ReplicaTarget(Means means, Ref target, Ref written) {
    this.means = means;
    this.target = target;
    this.written = written;
    this.suspects = new Suspects(means);
  }

  /** Does no I/O and reads no clock. The manifest is that of the object that is written. */
  abstract Plan plan(Situation situation, JsonNode manifest);

  void write(Patch patch, JsonNode manifest, Situation situation) {
    means.patch(patch.object(), patch.body());
  }

  @Override
  public void apply(Situation situation) {
    if (situation.pool().trouble() != null) {
      return;
    }
    Instant now = situation.now();
    JsonNode manifest = means.read(written);
    Plan plan = plan(situation, manifest);
    noteOverwrite(plan.found(), manifest, now);
    Optional.ofNullable(plan.again()).ifPresent(means::wakeAt);
    if (plan.patches().isEmpty()) {
      settle(plan, now);
    } else if (means.isDue(backoff.until(), now) && hasItsTurn(plan, now)) {
      expected = null;
      try {
        plan.patches().forEach(patch -> write(patch, manifest, situation));
        settle(plan, now);
      } catch (ApiException e) {
        failed(e, now);
      }
    }
    suspects.replace(situation);
  }

  private void noteOverwrite(int size, JsonNode manifest, Instant now) {
    if (expected != null && expected != size) {
      expected = null;
      overwriter = Manifests.text(manifest.path("metadata"), Cluster.LAST_OTHER_WRITER);
      overwrites.addLast(now);
      if (overwrites.size() > OVERWRITES) {
        overwrites.removeFirst();
      }
    }
  }

  private void settle(Plan plan, Instant now) {
    expected = plan.wanted();
    if (backoff.hasPassed(now)) {
      backoff.reset();
    }
  }

  /** A pass that wants nothing new spends no credit, or a burst would keep itself going. */
  private boolean hasItsTurn(Plan plan, Instant now) {
    boolean waiting = turn.isAfter(now) && turn.isBefore(now.plusSeconds(1));
    if (plan.wanted() != askedFor || !waiting) {
      askedFor = plan.wanted();
      turn = pace.ask(now);
    }
    if (turn.isAfter(now)) {
      burstUntil = turn.plusMillis(500);
    }
    return means.isDue(turn, now);
  }

  private void failed(ApiException e, Instant now) {
    if (e.isConflict()) {
      // The watch is about to bring the newer version, and wakes the pool with it.
      means.wakeAt(now.plusSeconds(1));
      return;
    }
    Trouble trouble = e.trouble();
    if (trouble != null) {
      backoff.fail(trouble, now);
    } else {
      LOG.warn("{}: {}", means.id(), e.getMessage());
      backoff.stumble(new Trouble(Reason.RUNNERS_FAILING, String.valueOf(e.getMessage())), now);
    }
    means.wakeAt(backoff.until());
  }

  @Override
  public int size(Situation situation) {
    return replicas(means.read(target));
  }

  /** Left out, replicas means 1. */
  static int replicas(JsonNode manifest) {
    JsonNode replicas = manifest.path("spec").path("replicas");
    return replicas.isNumber() ? replicas.asInt(0) : manifest.isMissingNode() ? 0 : 1;
  }

  @Override
  public @Nullable Trouble trouble(Situation situation) {
    return backoff.trouble();
  }

  @Override
  public boolean isInABurst() {
    return means.now().isBefore(burstUntil);
  }

  @Override
  public @Nullable String overwritten(Instant now) {
    if (overwrites.size() < OVERWRITES
        || overwrites.getFirst().plus(OVERWRITES_WITHIN).isBefore(now)) {
      return null;
    }
    return "%s keeps changing the size of %s, and Runnel keeps changing it back."
        .formatted(overwriter.isEmpty() ? "Someone" : overwriter, written);
  }
}
