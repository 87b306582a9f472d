package io.runnel.actuator.pool;

import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problems;
import io.runnel.schemas.Internal;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a pool has Runnel add to its template: a container mode, a proxy and a private CA. Whatever
 * the template already has under the same name wins.
 */
@Internal
public final class Additions {
  private static final String HOOKS = "ACTIONS_RUNNER_CONTAINER_HOOKS";
  private static final String CA_VOLUME = "runnel-ca";
  private static final String CA_FILE = "/usr/local/share/ca-certificates/runnel.crt";

  private record Authority(String configMap, String key) {}

  private final @Nullable ContainerMode mode;
  private final RunnerProxy proxy;
  private final @Nullable Authority authority;
  private final boolean hooks;
  private final boolean needsAccount;
  private final String written;

  Additions(Node spec) {
    this.mode = ContainerMode.read(spec.get("containerMode"));
    this.proxy = RunnerProxy.read(spec.get("proxy"));
    Node ca = spec.get("certificateAuthority").only("configMap", "key");
    String configMap = ca.isPresent() ? Names.read(ca.get("configMap").required()) : null;
    this.authority =
        configMap == null ? null : new Authority(configMap, ca.get("key").text("ca.crt"));
    JsonNode runner = container(spec.json().at("/template/spec"), "runner");
    boolean kubernetes = mode != null && mode != ContainerMode.DIND;
    this.hooks = kubernetes || !Manifests.find(runner.path("env"), "name", HOOKS).isMissingNode();
    this.needsAccount =
        kubernetes && !spec.json().at("/template/spec").hasNonNull("serviceAccountName");
    this.written =
        Stream.of("containerMode", "proxy", "certificateAuthority")
            .map(field -> spec.json().path(field).toString())
            .collect(Collectors.joining());
  }

  public static Additions of(Declaration pool) {
    return new Additions(Node.of(pool.manifest(), pool.name(), new Problems()).get("spec"));
  }

  /** Whether its runners make pods and Secrets of their own, with GitHub's container hooks. */
  public boolean hasHooks() {
    return hooks;
  }

  /** Whether Runnel has to make the account that the hooks run as. */
  public boolean needsAccount() {
    return needsAccount;
  }

  /** The fields as the pool has them; empty if it has none. */
  public String written() {
    return written;
  }

  /** Completes the spec of a pod, whose container named runner has its image. */
  public void addTo(ObjectNode pod) {
    ObjectNode runner = (ObjectNode) container(pod, "runner");
    if (mode != null) {
      JsonNode parts = mode.pod(Manifests.text(runner, "image"));
      // Before Kubernetes 1.29 the daemon has to be a plain container.
      if (Manifests.find(pod.path("containers"), "name", "dind") instanceof ObjectNode plain
          && parts.path("initContainers") instanceof ArrayNode first) {
        ObjectNode daemon = (ObjectNode) first.remove(first.size() - 1);
        fill(plain, daemon.without("restartPolicy"));
      }
      fill(pod, parts);
    }
    fill(runner, proxy.variables(hooks));
    JsonNode daemon = container(pod, "dind");
    if (daemon instanceof ObjectNode pulling) {
      fill(pulling, proxy.variables(false));
    }
    if (authority != null) {
      ObjectNode volume = pod.objectNode().put("name", CA_VOLUME);
      volume.putObject("configMap").put("name", authority.configMap());
      pod.withArrayProperty("volumes").add(volume);
      mount(runner, CA_FILE, authority);
      ObjectNode trusting = pod.objectNode();
      ArrayNode env = trusting.putArray("env");
      env.addObject().put("name", "NODE_EXTRA_CA_CERTS").put("value", CA_FILE);
      env.addObject().put("name", "RUNNER_UPDATE_CA_CERTS").put("value", "1");
      fill(runner, trusting);
      if (daemon instanceof ObjectNode pulling) {
        mount(pulling, "/etc/ssl/certs/runnel.crt", authority);
      }
    }
  }

  private static void mount(ObjectNode container, String path, Authority authority) {
    container
        .withArrayProperty("volumeMounts")
        .addObject()
        .put("name", CA_VOLUME)
        .put("mountPath", path)
        .put("subPath", authority.key())
        .put("readOnly", true);
  }

  private static JsonNode container(JsonNode pod, String name) {
    JsonNode found = Manifests.find(pod.path("containers"), "name", name);
    return found.isMissingNode() ? Manifests.find(pod.path("initContainers"), "name", name) : found;
  }

  /**
   * Containers of one name are merged. Of two variables, volumes or mounts, the written one stays.
   */
  private static void fill(ObjectNode written, JsonNode parts) {
    parts.forEachEntry(
        (key, part) -> {
          JsonNode own = written.path(key);
          if (own.isMissingNode() || own.isNull()) {
            written.set(key, part);
          } else if (own instanceof ObjectNode object && key.equals("securityContext")) {
            fill(object, part);
          } else if (own instanceof ArrayNode list && part.path(0).has("name")) {
            boolean merged = key.equals("containers") || key.equals("initContainers");
            part.forEach(item -> fillItem(list, item, merged));
          }
        });
  }

  private static void fillItem(ArrayNode list, JsonNode item, boolean merged) {
    String key = item.has("mountPath") ? "mountPath" : "name";
    JsonNode own = Manifests.find(list, key, Manifests.text(item, key));
    if (own.isMissingNode()) {
      list.add(item);
    } else if (merged && own instanceof ObjectNode container) {
      fill(container, item);
    }
  }
}
