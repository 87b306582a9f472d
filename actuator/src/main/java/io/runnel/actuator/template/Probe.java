package io.runnel.actuator.template;

import static java.time.Duration.ofSeconds;

import io.runnel.actuator.cause.Advice;
import io.runnel.actuator.cause.Kubelet;
import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.cluster.Setback;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.target.Means;
import io.runnel.actuator.target.Registrar;
import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import io.runnel.schemas.Durations;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Starts one runner of a pool, waits until GitHub has it online, and removes it. It is a runner
 * like any other, so it may take a job. If this process dies, its pool removes it once its time is
 * up.
 */
@Internal
public final class Probe implements Runnable {
  /** On the pod: until when its pool leaves it to the probe. */
  static final String UNTIL = "runnel.io/probe-until";

  private static final Duration POLL = ofSeconds(2);

  /** A pull or a mount often fails once and then succeeds. */
  private static final Duration SETBACK_LASTS = ofSeconds(10);

  private final Means means;
  private final String installation;
  private final Declaration pool;
  private final BooleanSupplier jobsWait;
  private final Teardown teardown;
  private final List<Finding> steps = new CopyOnWriteArrayList<>();
  private volatile boolean done;

  public Probe(Means means, String installation, Declaration pool, BooleanSupplier jobsWait) {
    this.jobsWait = jobsWait;
    this.means = means;
    this.installation = installation;
    this.pool = pool;
    this.teardown = new Teardown(means);
  }

  public Declaration pool() {
    return pool;
  }

  public String fleet() {
    return means.fleetName();
  }

  /** Ask this before {@link #steps}, which may grow until it is true. */
  public boolean isDone() {
    return done;
  }

  public List<Finding> steps() {
    return List.copyOf(steps);
  }

  @Override
  public void run() {
    String step = "credential";
    try {
      Registrar registrar = teardown.registrar(pool.spec());
      Scope scope = Objects.requireNonNull(pool.spec().scope());
      registrar.confirmAccess(Priority.START);
      steps.add(Finding.ok(step, "GitHub lets it see the runners of the " + scope + "."));
      step = "registration";
      tryRunner(scope, registrar);
    } catch (GitHubException e) {
      fail(step, e, "Check the fleet's credentials, and the pool's scope and group.");
    } catch (ApiException | Anchor.TakenException e) {
      fail("pod", e, "Correct the pool's template, or grant what Kubernetes refuses.");
    } catch (RuntimeException e) {
      fail(step, e, "Probe again.");
    } catch (InterruptedException e) {
      steps.add(Finding.fault(step, "Runnel is stopping.", "Probe again once it is back."));
    } finally {
      done = true;
    }
  }

  private void tryRunner(Scope scope, Registrar registrar) throws InterruptedException {
    Instant deadline = Instant.now().plus(means.timing().runnerStartTimeout());
    Blueprint blueprint = new Blueprint(pool, scope, deadline.plus(SETBACK_LASTS));
    JsonNode anchor = new Anchor(means, installation).ensure(pool.spec(), scope);
    if (blueprint.needsAccount()) {
      new HookAccount(means).ensure(anchor);
    }
    String name = means.newRunnerName(pool.spec().runners());
    var unused = new Launcher(means, teardown).launch(name, blueprint, anchor);
    steps.add(Finding.ok("registration", "GitHub registered the runner " + name + "."));
    try {
      steps.add(awaitOnline(name, registrar, deadline));
    } catch (GitHubException | ApiException e) {
      fail("pod", e, "Probe again.");
    }
    try {
      steps.add(remove(name));
    } catch (GitHubException | ApiException e) {
      fail(
          "removal",
          e,
          "Let Runnel remove runners and pods. It keeps trying to remove " + name + ".");
    }
  }

  private Finding awaitOnline(String name, Registrar registrar, Instant deadline)
      throws InterruptedException {
    Kubelet kubelet = new Kubelet(means.api(), means.namespace());
    Instant wellAt = Instant.now();
    for (RunnerPod pod = read(name); pod != null; pod = read(name)) {
      Instant now = Instant.now();
      if (pod.phase() == RunnerPhase.READY) {
        Runners.Registration runner = registrar.find(name, Priority.START).orElse(null);
        if (runner != null && (runner.isOnline() || runner.busy())) {
          return Finding.ok("pod", "It started, and GitHub has its runner online.");
        } else if (runner != null && runner.status().equals("unknown")) {
          return Finding.warning(
              "pod",
              "It is ready, but GitHub does not say whether its runner is online.",
              "Run a job to be sure.");
        }
      }
      Setback setback = setbackOf(pod, kubelet);
      if (setback == null) {
        wellAt = now;
      } else if (!pod.isAlive() || now.isAfter(wellAt.plus(SETBACK_LASTS))) {
        return Advice.fault("pod", setback, kubelet.lastWords(pod, setback));
      }
      if (now.isAfter(deadline)) {
        return Finding.fault(
            "pod",
            "Its runner did not come online within %s. The pod is %s."
                .formatted(
                    Durations.format(means.timing().runnerStartTimeout()),
                    pod.detail() == null ? "running" : "waiting (" + pod.detail() + ")"),
            "Check that a node fits the pod, the image's command, and that pods can reach GitHub.");
      }
      Thread.sleep(POLL.toMillis());
    }
    return Finding.fault(
        "pod",
        "It went before its runner was seen online.",
        "It may have been evicted, or have run a short job. Probe again.");
  }

  private static @Nullable Setback setbackOf(RunnerPod pod, Kubelet kubelet) {
    if (pod.setback() != null || pod.phase() != RunnerPhase.STARTING) {
      return pod.setback();
    }
    try {
      return kubelet.obstacle(pod).orElse(null);
    } catch (ApiException e) {
      // Listing Events is an optional permission.
      return null;
    }
  }

  private Finding remove(String name) {
    RunnerPod pod = read(name);
    if (pod == null) {
      return Finding.warning(
          "removal", "It was not tried, since the pod had gone.", "Probe again.");
    }
    if (pod.phase() == RunnerPhase.READY && jobsWait.getAsBoolean()) {
      // GitHub's "busy" lags, so one of them may be on it already.
      means
          .api()
          .patch(
              Kind.POD,
              means.namespace(),
              name,
              Map.of("metadata", Map.of("annotations", Map.of(UNTIL, "0"))));
      return Finding.warning(
          "removal",
          "It was not tried, since jobs wait for the pool. The runner is left to them.",
          "Probe again when the pool is quiet.");
    }
    return teardown.remove(pod)
        ? Finding.ok("removal", "The registration, the pod and its Secret are removed.")
        : Finding.ok("removal", "The runner has taken a job, and goes when that ends.");
  }

  private @Nullable RunnerPod read(String name) {
    JsonNode pod = means.api().get(Kind.POD, means.namespace(), name);
    return pod == null ? null : RunnerPod.of(pod);
  }

  private void fail(String step, RuntimeException cause, String fix) {
    steps.add(Finding.fault(step, String.valueOf(cause.getMessage()), fix));
  }
}
