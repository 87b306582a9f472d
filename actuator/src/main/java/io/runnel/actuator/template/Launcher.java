package io.runnel.actuator.template;

import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.Cluster;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.target.Means;
import io.runnel.actuator.target.Registrar;
import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import io.runnel.schemas.PoolSpec;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Starts one runner: registration, Secret, pod. Only the pod counts as a runner, so a crash between
 * two steps doubles nothing, and the janitor finds what it leaves by its name. Safe from any
 * thread.
 */
final class Launcher {
  private static final Logger LOG = LoggerFactory.getLogger(Launcher.class);

  private final Means means;
  private final Teardown teardown;

  /** Names that GitHub may have registered without our hearing of it. No pod has ever had one. */
  private final Deque<String> unconfirmed = new ConcurrentLinkedDeque<>();

  /** The version of the blueprint from which the last pod was made. */
  private volatile String accepted = "";

  /** Whether a launch has ever failed in the cluster, as it will again at a quota. */
  private volatile boolean refused;

  Launcher(Means means, Teardown teardown) {
    this.means = means;
    this.teardown = teardown;
  }

  String nextName(PoolSpec.Runners names) {
    String again = unconfirmed.pollFirst();
    return again != null ? again : means.newRunnerName(names);
  }

  /** Returns the new pod's resource version. */
  long launch(String name, Blueprint blueprint, JsonNode anchor) {
    if (needsRehearsal(blueprint)) {
      rehearse(blueprint.pod(name, 0, anchor));
    }
    Runners.Registered runner = register(name, blueprint.spec());
    try {
      createSecret(blueprint.secret(name, runner.encodedJitConfig(), anchor));
      JsonNode pod =
          means.api().create(Kind.POD, means.namespace(), blueprint.pod(name, runner.id(), anchor));
      accepted = blueprint.version();
      return Cluster.versionOf(pod);
    } catch (ApiException e) {
      refused = true;
      undo(name, runner.id(), blueprint.spec());
      throw e;
    }
  }

  /**
   * A pod that a quota or a policy would refuse should cost no registration. A set's costs none of
   * GitHub's quota, so there the extra write is spared while all goes well.
   */
  private boolean needsRehearsal(Blueprint blueprint) {
    return blueprint.spec().set() == null || refused || !accepted.equals(blueprint.version());
  }

  private void rehearse(ObjectNode pod) {
    try {
      means.api().rehearse(Kind.POD, means.namespace(), pod);
    } catch (ApiException e) {
      refused = true;
      throw e;
    }
  }

  private Runners.Registered register(String name, PoolSpec pool) {
    Registrar registrar = teardown.registrar(pool);
    try {
      for (int attempt = 0; attempt < 2; attempt++) {
        if (registrar.register(name, pool.group(), pool.labels())
            instanceof Runners.Registered runner) {
          return runner;
        }
        // An earlier answer was lost, and GitHub never gives a configuration twice.
        registrar
            .find(name, Priority.START)
            .ifPresent(lost -> registrar.remove(lost.id(), Priority.START));
      }
      throw new GitHubException(409, "GitHub says that the name " + name + " is taken.");
    } catch (GitHubException e) {
      if (e.isTemporary()) {
        unconfirmed.addFirst(name);
      }
      throw e;
    }
  }

  private void createSecret(ObjectNode secret) {
    try {
      means.api().create(Kind.SECRET, means.namespace(), secret);
    } catch (ApiException e) {
      // An admission webhook's refusal may quote what it refused.
      throw e.withoutEncodedText();
    }
  }

  /**
   * The pod may exist after all, if only the answer was lost, so GitHub is asked first here too.
   */
  private void undo(String name, long runnerId, PoolSpec pool) {
    try {
      if (teardown.registrar(pool).remove(runnerId, Priority.START) != Runners.Removal.BUSY) {
        teardown.delete(name);
      }
    } catch (ApiException | GitHubException e) {
      LOG.warn("{}: {} is left to the janitor. {}", means.id(), name, e.getMessage());
    }
  }
}
