package io.runnel.e2e;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * What the benchmarks on a cluster share: a namespace with ARC's kinds, and Runnel as it is
 * shipped.
 */
final class Stage {
  static final String ARC = "actions.summerwind.dev/v1alpha1";

  final ControlPlane plane = Testbed.withCrds(TestClusters.shared());
  final String namespace = plane.newNamespace("benchmark");
  private final Testbed bed;

  Stage(Testbed bed) {
    this.bed = bed;
  }

  /**
   * A RunnerPool and its RunnerDeployment, with the label of their name unless another is given.
   */
  static String pool(String name, String label) {
    return PoolYaml.runnerDeployment(name).replace("labels: [" + name, "labels: [" + label)
        + PoolYaml.pool(
                name,
                "maxRunners: 10000, targetRef: {apiVersion: "
                    + ARC
                    + ", kind: RunnerDeployment, name: "
                    + name
                    + "}")
            .replace("labels: [" + name, "labels: [" + label);
  }

  Path config() {
    return bed.config(FleetYaml.bare("cloud", bed.github(), namespace).withWebhook());
  }

  /** All the roles and the embedded broker in one process, with the launcher's JVM options. */
  RunnelProcess allInOne() {
    return allInOne("runnel");
  }

  /** The name is that of its log and its data. */
  RunnelProcess allInOne(String name) {
    return bed.runnelWithBroker(name, config()).serving(plane, "local", namespace).asShipped();
  }

  /** Tells of each write to an object of this kind, as the API server does. */
  void watch(String apiVersion, String kind, Consumer<GenericKubernetesResource> onWrite) {
    var objects =
        plane.client().genericKubernetesResources(apiVersion, kind).inNamespace(namespace);
    String now = objects.list().getMetadata().getResourceVersion();
    bed.own(
        objects.watch(
            new ListOptionsBuilder().withResourceVersion(now).build(),
            new Watcher<>() {
              @Override
              public void eventReceived(Action action, GenericKubernetesResource object) {
                onWrite.accept(object);
              }

              @Override
              public void onClose(WatcherException cause) {
                throw new IllegalStateException(
                    "The watch ended, so the figures would be wrong", cause);
              }
            }));
  }
}
