package io.runnel.actuator.template;

import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.target.Means;
import io.runnel.actuator.target.Registrar;
import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Removes runners, always at GitHub first. Its calls block, and are safe from any thread. */
final class Teardown {
  private final Means means;

  Teardown(Means means) {
    this.means = means;
  }

  Registrar registrar(PoolSpec pool) {
    return usable(means.registrars().of(pool), pool.scope());
  }

  Registrar registrar(RunnerPod pod) {
    return usable(means.registrars().of(pod), pod.scope());
  }

  /** Throws unless this actuator may act on the scope's runners now. */
  private Registrar usable(@Nullable Registrar registrar, @Nullable Scope scope) {
    if (registrar == null) {
      throw new GitHubException(
          403,
          "The pool has no credentials for " + Objects.toString(scope, "the runner's scope") + ".");
    }
    if (!means.api().mayWrite()) {
      throw new GitHubException(0, "This actuator may not write now.");
    }
    return registrar;
  }

  /** False if the runner has a job, and so stays. */
  boolean remove(RunnerPod pod) {
    // Our view trails GitHub's: a job may have landed since we saw this runner idle.
    if (deregister(pod) == Runners.Removal.BUSY) {
      return false;
    }
    delete(pod);
    return true;
  }

  Runners.Removal deregister(RunnerPod pod) {
    Registrar registrar = registrar(pod);
    String id = pod.annotations().getOrDefault(RunnerPod.RUNNER_ID, "");
    if (!id.matches("\\d{1,18}")) {
      throw new GitHubException(
          400, "The pod has lost its annotation " + RunnerPod.RUNNER_ID + ".");
    }
    return registrar.remove(Long.parseLong(id), Priority.REPAIR);
  }

  /** Only for a runner that has exited or been deregistered. */
  void delete(RunnerPod pod) {
    // First, so that after a crash the pod is still there to tell of them.
    deleteHookObjects(pod);
    delete(pod.name());
  }

  void deleteHookObjects(RunnerPod pod) {
    if (pod.annotations().containsKey(Blueprint.HOOKS)) {
      deleteHookObjects(pod.name());
    }
  }

  /** What a runner's container hooks made. False if there was nothing. */
  boolean deleteHookObjects(String runner) {
    boolean any = false;
    for (Kind kind : List.of(Kind.JOB, Kind.POD, Kind.SECRET)) {
      try {
        for (JsonNode made :
            means.api().listMetadata(kind, means.namespace(), RunnerPod.MADE_BY + "=" + runner)) {
          any |=
              means
                  .api()
                  .delete(
                      kind,
                      means.namespace(),
                      Manifests.nameOf(made),
                      Map.of("propagationPolicy", "Background"));
        }
      } catch (ApiException e) {
        // Only rbac.pools.containerHooks grants Jobs, and one that has lost its pod soon expires.
        if (kind != Kind.JOB || e.status() != 403) {
          throw e;
        }
      }
    }
    return any;
  }

  void delete(String runner) {
    means.api().delete(Kind.POD, means.namespace(), runner);
    means.api().delete(Kind.SECRET, means.namespace(), runner);
  }
}
