package io.runnel.sandbox.cluster;

import io.fabric8.kubernetes.api.model.BindingBuilder;
import io.fabric8.kubernetes.api.model.DaemonEndpoint;
import io.fabric8.kubernetes.api.model.NodeAddress;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.NodeDaemonEndpoints;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.runnel.sandbox.Loopback;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The nodes of one stand-in kubelet, and the scheduling of pods to them by count alone. */
final class Nodes {
  private final KubernetesClient client;
  private final Map<String, Integer> capacities = new LinkedHashMap<>();

  Nodes(KubernetesClient client) {
    this.client = client;
  }

  String add(int capacity) {
    String name = "node-" + UUID.randomUUID().toString().substring(0, 8);
    client
        .resource(new NodeBuilder().withNewMetadata().withName(name).endMetadata().build())
        .create();
    setReady(name, "True");
    capacities.put(name, capacity);
    return name;
  }

  void lose(String name) {
    if (capacities.remove(name) != null) {
      setReady(name, "Unknown");
    }
  }

  /** Tells the API server where to ask these nodes for logs. */
  void serveAt(int port) {
    for (String name : capacities.keySet()) {
      client
          .nodes()
          .withName(name)
          .editStatus(
              node ->
                  node.edit()
                      .editStatus()
                      .withAddresses(new NodeAddress(Loopback.HOST, "Hostname"))
                      .withDaemonEndpoints(new NodeDaemonEndpoints(new DaemonEndpoint(port)))
                      .endStatus()
                      .build());
    }
  }

  boolean isAlive(String name) {
    return capacities.containsKey(name);
  }

  /** Binds the pod to the first node with room, given the node of each pod that takes some. */
  Optional<String> schedule(Pod pod, List<String> taken) {
    Optional<String> node =
        capacities.entrySet().stream()
            .filter(n -> Collections.frequency(taken, n.getKey()) < n.getValue())
            .map(Map.Entry::getKey)
            .findFirst();
    node.ifPresent(name -> bind(pod.getMetadata(), name));
    return node;
  }

  private void bind(ObjectMeta pod, String node) {
    var binding =
        new BindingBuilder()
            .withNewMetadata()
            .withName(pod.getName())
            .withUid(pod.getUid())
            .endMetadata()
            .withNewTarget()
            .withKind("Node")
            .withName(node)
            .endTarget();
    client.raw(
        "/api/v1/namespaces/" + pod.getNamespace() + "/pods/" + pod.getName() + "/binding",
        "POST",
        binding.build());
  }

  private void setReady(String name, String status) {
    client
        .nodes()
        .withName(name)
        .editStatus(
            node ->
                node.edit()
                    .withNewStatus()
                    .addNewCondition()
                    .withType("Ready")
                    .withStatus(status)
                    .withLastTransitionTime(PodStatuses.now())
                    .endCondition()
                    .endStatus()
                    .build());
  }
}
