package io.runnel.sandbox.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretKeySelector;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.runnel.sandbox.github.Runner;
import io.runnel.sandbox.github.Runners;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the container named {@code runner} makes of its environment: the official image's
 * just-in-time configuration, or the {@code RUNNER_*} variables of ARC's image.
 */
record RunnerImage(String pod, Map<String, String> env) {
  private static final String JIT_CONFIG = "ACTIONS_RUNNER_INPUT_JITCONFIG";
  private static final Map<String, String> SCOPES =
      Map.of("RUNNER_REPO", "repos/", "RUNNER_ORG", "orgs/", "RUNNER_ENTERPRISE", "enterprises/");

  /** The container cannot start, because a Secret that it refers to does not exist. */
  static final class MissingSecretException extends Exception {
    private static final long serialVersionUID = 1;

    final String secret;

    MissingSecretException(String secret) {
      this.secret = secret;
    }
  }

  static RunnerImage of(Pod pod, KubernetesClient client) throws MissingSecretException {
    var env = new HashMap<String, String>();
    List<EnvVar> variables =
        pod.getSpec().getContainers().stream()
            .filter(c -> c.getName().equals("runner"))
            .flatMap(c -> c.getEnv().stream())
            .toList();
    for (EnvVar variable : variables) {
      SecretKeySelector ref =
          variable.getValueFrom() == null ? null : variable.getValueFrom().getSecretKeyRef();
      if (ref != null) {
        Secret secret =
            client
                .secrets()
                .inNamespace(pod.getMetadata().getNamespace())
                .withName(ref.getName())
                .get();
        String encoded = secret == null ? null : secret.getData().get(ref.getKey());
        if (encoded == null) {
          throw new MissingSecretException(ref.getName());
        }
        env.put(variable.getName(), new String(Base64.getDecoder().decode(encoded), UTF_8));
      } else if (variable.getValue() != null && !variable.getValue().isEmpty()) {
        // ARC sets every variable, and its image takes an empty one for unset.
        env.put(variable.getName(), variable.getValue());
      }
    }
    return new RunnerImage(pod.getMetadata().getName(), env);
  }

  boolean isRunner() {
    return env.containsKey(JIT_CONFIG) || scope().isPresent();
  }

  /** Brings the runner online. Empty if GitHub does not accept its configuration. */
  Optional<Runner> connect(Runners runners) {
    String config = env.get(JIT_CONFIG);
    if (config != null) {
      return runners.connect(config, pod);
    }
    var labels = new LinkedHashSet<>(List.of("self-hosted", "linux", "x64"));
    Arrays.stream(env.getOrDefault("RUNNER_LABELS", "").split(","))
        .filter(l -> !l.isEmpty())
        .forEach(labels::add);
    // ARC's image registers with --replace.
    runners.named(pod).ifPresent(old -> runners.deregister(old.id()));
    Runner runner =
        runners.register(
            scope().orElseThrow(),
            pod,
            List.copyOf(labels),
            env.getOrDefault("RUNNER_GROUP", "Default"),
            !"false".equals(env.get("RUNNER_EPHEMERAL")));
    runners.connect(runner.id());
    return Optional.of(runner);
  }

  private Optional<String> scope() {
    return SCOPES.entrySet().stream()
        .filter(s -> env.containsKey(s.getKey()))
        .map(s -> s.getValue() + env.get(s.getKey()))
        .findFirst();
  }

  @Override
  public String toString() {
    return pod;
  }
}
