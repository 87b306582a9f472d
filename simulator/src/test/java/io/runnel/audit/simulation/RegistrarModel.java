package io.runnel.audit.simulation;

import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.target.Registrar;
import io.runnel.audit.simulation.PodModel.Activity;
import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.event.JobUpdate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** GitHub's registrations of one pool's runners. */
final class RegistrarModel implements Registrar, Registrar.Choice {
  /** Without it GitHub answers 404 to everything. */
  boolean hasAccess = true;

  /** Whether calls often fail, some of them after they have taken effect. */
  boolean flaky;

  int refusedRemovals;

  private final KubernetesModel api;
  private final Map<String, Long> ids = new LinkedHashMap<>();
  private long lastId;

  RegistrarModel(KubernetesModel api) {
    this.api = api;
    api.fleet.world.github.listeners.add(
        job -> {
          if (job.status == JobUpdate.Status.COMPLETED
              && job.pod != null
              && job.pod.pool.spec.runners().oneJob()) {
            ids.remove(job.pod.name);
          }
        });
  }

  boolean knows(String name) {
    return ids.containsKey(name);
  }

  long enrol(String name) {
    ids.put(name, ++lastId);
    return lastId;
  }

  void forget(String name) {
    ids.remove(name);
    PodModel pod = api.running(name);
    if (pod != null && pod.activity == Activity.IDLE) {
      deafen(pod);
    }
  }

  /** Its runner takes no job any more, and its pod runs on. */
  static void deafen(PodModel pod) {
    pod.activity = Activity.EXITING;
  }

  @Override
  public Registrar of(PoolSpec pool) {
    return api.fleet.hasCredentials() ? this : null;
  }

  @Override
  public Registrar of(RunnerPod pod) {
    return pod.scope() == null ? null : this;
  }

  @Override
  public Runners.JitResult register(String name, String group, List<String> labels) {
    confirmAccess(Priority.START);
    Runners.JitResult result =
        knows(name) ? new Runners.NameTaken() : new Runners.Registered(enrol(name), "config");
    mayFail();
    return result;
  }

  @Override
  public Optional<Runners.Registration> find(String name, Priority priority) {
    confirmAccess(priority);
    return Optional.of(name).filter(this::knows).map(this::describe);
  }

  @Override
  public List<Runners.Registration> listOffline() {
    confirmAccess(Priority.CLEANUP);
    return ids.keySet().stream()
        .map(this::describe)
        .filter(it -> !it.isOnline() && !it.busy())
        .toList();
  }

  @Override
  public void confirmAccess(Priority priority) {
    mayFail();
    if (!hasAccess) {
      throw new GitHubException(404, "Not Found.");
    }
  }

  @Override
  public Runners.Removal tryRemove(long id, Priority priority) {
    mayFail();
    String name = ids.keySet().stream().filter(it -> ids.get(it) == id).findFirst().orElse(null);
    if (!hasAccess || name == null) {
      return Runners.Removal.NOT_FOUND;
    }
    if (describe(name).busy()) {
      refusedRemovals++;
      api.checkChoice(api.running(name));
      return Runners.Removal.BUSY;
    }
    forget(name);
    mayFail();
    return Runners.Removal.REMOVED;
  }

  private Runners.Registration describe(String name) {
    PodModel pod = api.running(name);
    boolean busy = pod != null && pod.activity == Activity.BUSY;
    boolean online = busy || (pod != null && pod.activity == Activity.IDLE);
    return new Runners.Registration(ids.get(name), name, online ? "online" : "offline", busy);
  }

  private void mayFail() {
    if (flaky && api.dice.oneIn(3)) {
      throw new GitHubException(502, "Bad Gateway.");
    }
  }
}
