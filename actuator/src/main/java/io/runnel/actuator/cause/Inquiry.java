package io.runnel.actuator.cause;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.target.Situation;
import io.runnel.actuator.work.Chores;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Trouble;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Keeps asking why one pool's pods do not start. It only reads, and only that pool's loop calls.
 */
@Internal
public final class Inquiry {
  private static final String EVENTS = "reading a pod's Events";
  private static final String LOG = "reading a container's log";
  private static final Duration ASK_AGAIN = ofSeconds(8);
  private static final Duration AFTER_A_REFUSAL = ofMinutes(1);

  private final Kubelet kubelet;
  private final Chores chores;
  private final Stall stall = new Stall();
  private boolean begun;

  public Inquiry(Kubelet kubelet, Chores chores) {
    this.kubelet = kubelet;
    this.chores = chores;
  }

  public void pursue(Situation situation) {
    if (!begun) {
      begun = true;
      begin(situation);
    }
    chores.settle(situation.now());
    stall.see(situation);
    stall.unexplained(situation).ifPresent(this::readEvents);
    stall.unheard().ifPresent(this::readLog);
  }

  public @Nullable Trouble trouble() {
    return stall.trouble();
  }

  /** The first report after a restart must not call the pool well for want of having looked. */
  private void begin(Situation situation) {
    JsonNode manifest = situation.pool().manifest();
    JsonNode ready = Manifests.find(manifest.at("/status/conditions"), "type", "Ready");
    if (Manifests.text(ready, "reason").equals("PodsNotStarting")
        && ready.path("observedGeneration").asLong(0)
            == manifest.at("/metadata/generation").asLong(0)) {
      stall.inherit(Manifests.text(ready, "message"), situation);
    }
    try {
      stall.unexplained(situation).ifPresent(pod -> stall.explain(pod, kubelet.obstacle(pod)));
    } catch (ApiException e) {
      failed(e);
    }
  }

  private void readEvents(RunnerPod pod) {
    chores.start(
        EVENTS,
        () -> kubelet.obstacle(pod),
        obstacle -> {
          stall.explain(pod, obstacle);
          chores.rest(EVENTS, ASK_AGAIN);
        },
        this::failed);
  }

  /** Listing Events is an optional permission, which doctor names. */
  private void failed(RuntimeException failure) {
    if (failure instanceof ApiException refusal && refusal.status() == 403) {
      chores.rest(EVENTS, AFTER_A_REFUSAL);
    } else {
      chores.rest(EVENTS, failure);
    }
  }

  private void readLog(Stall.Witness witness) {
    chores.start(
        LOG,
        () -> kubelet.lastWords(witness.pod(), witness.setback()),
        words -> {
          stall.hear(witness, words);
          chores.rest(LOG, words.forbidden() ? AFTER_A_REFUSAL : ASK_AGAIN);
        });
  }
}
