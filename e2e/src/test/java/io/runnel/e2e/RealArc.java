package io.runnel.e2e;

import static java.time.Duration.ofMinutes;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.client.dsl.NonNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.runnel.sandbox.ChildProcess;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.github.HostedSet;
import io.runnel.sandbox.github.StandInGitHub;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * ARC's own controller and listeners, for the scale sets of one namespace. They open no port, and
 * know no GitHub but the stand-in. The runners' pods need a stand-in kubelet. See {@link Peer}.
 *
 * <pre>{@code
 * bed.kubelet(plane, namespace, github).addNode(10);
 * RealArc arc = bed.own(new RealArc(plane, namespace, github, bed.dir()));
 * HostedSet set = arc.install("builders", "acme", 0, 5);
 * }</pre>
 */
final class RealArc implements AutoCloseable {
  static final String API = "actions.github.com/v1alpha1";

  private static final String RELEASE =
      """
      apiVersion: v1
      kind: Secret
      metadata: {name: acme-github}
      stringData: {github_token: "%s"}
      ---
      apiVersion: v1
      kind: ServiceAccount
      metadata: {name: %s-gha-rs-no-permission}
      """;

  /** What the controller's chart passes with its default values. */
  private static final List<String> CHART_FLAGS =
      List.of(
          "--auto-scaling-runner-set-only",
          "--log-level=debug",
          "--log-format=text",
          "--runner-max-concurrent-reconciles=2",
          "--update-strategy=immediate",
          "--listener-metrics-addr=0",
          "--listener-metrics-endpoint=",
          "--metrics-addr=0");

  private final Program program = Peer.ARC_CONTROLLER.program();
  private final Path corpus = corpus();
  private final ControlPlane plane;
  private final String namespace;
  private final String ownNamespace;
  private final StandInGitHub github;

  private final ListenerPods listeners;
  private final ChildProcess controller;

  /** Installs the CRDs and starts the controller, with any more flags. Logs go to {@code dir}. */
  RealArc(ControlPlane plane, String namespace, StandInGitHub github, Path dir, String... more) {
    List<String> flags =
        Stream.of(
                CHART_FLAGS,
                List.of("--watch-single-namespace=" + namespace, "--port=0"),
                List.of(more))
            .flatMap(List::stream)
            .toList();
    this.plane = plane;
    this.namespace = namespace;
    this.github = github;

    plane.installScaleSetCrds();
    ownNamespace = plane.newNamespace("arc-systems");
    listeners = new ListenerPods(plane.client(), ownNamespace, dir);

    controller =
        ChildProcess.start(
            program
                .with("KUBECONFIG", plane.kubeconfig())
                .with("CONTROLLER_MANAGER_POD_NAMESPACE", ownNamespace)
                .with("CONTROLLER_MANAGER_CONTAINER_IMAGE", "listener")
                .builder(flags.toArray()),
            dir.resolve("arc-controller.log"));
  }

  /** As the loss of their node. The controller replaces them, and their sessions linger. */
  void killListeners() {
    listeners.kill();
  }

  /**
   * Applies what ARC's chart renders, and returns the set once its listener polls.
   *
   * @param scope {@code acme}, {@code acme/app} or {@code enterprises/acme-inc}
   */
  HostedSet install(String name, String scope, int minRunners, int maxRunners) {
    apply(name, scope, minRunners, maxRunners);
    await(
        "the listener of " + name + " polled",
        () -> github.scaleSets().named(name).filter(HostedSet::isPolled).isPresent());
    return github.scaleSets().named(name).orElseThrow();
  }

  /** The same, without waiting. */
  void apply(String name, String scope, int minRunners, int maxRunners) {
    String rendered =
        Testbed.read(corpus.resolve("rendered-default.yaml"))
            .replace("linux-default", name)
            .replace("arc-runners", namespace)
            .replaceFirst("githubConfigUrl: .*", "githubConfigUrl: " + github.url() + "/" + scope)
            .replaceFirst("minRunners: .*", "minRunners: " + minRunners)
            .replaceFirst("maxRunners: .*", "maxRunners: " + maxRunners);
    plane.apply(namespace, RELEASE.formatted(github.credentials().token(), name));
    plane.apply(namespace, rendered);
  }

  /**
   * As a set starts, 0.14.2 may replace its EphemeralRunnerSet and leave the listener failing on
   * the old one. The controller makes a deleted listener again.
   */
  void replaceStaleListeners() {
    var all =
        plane
            .client()
            .genericKubernetesResources(API, "AutoscalingListener")
            .inNamespace(ownNamespace);
    var made = all.list().getItems();
    var sets =
        objects("EphemeralRunnerSet").list().getItems().stream()
            .map(set -> set.getMetadata().getName())
            .toList();
    made.stream()
        .filter(listener -> !sets.contains(listener.<String>get("spec", "ephemeralRunnerSetName")))
        .forEach(listener -> all.resource(listener).delete());
  }

  /** Of the controller and its listeners. */
  long[] pids() {
    return LongStream.concat(
            LongStream.of(controller.process().pid()), LongStream.of(listeners.pids()))
        .toArray();
  }

  /** ARC's objects of a kind, such as EphemeralRunnerSet, in the runners' namespace. */
  NonNamespaceOperation<
          GenericKubernetesResource,
          GenericKubernetesResourceList,
          Resource<GenericKubernetesResource>>
      objects(String kind) {
    return plane.client().genericKubernetesResources(API, kind).inNamespace(namespace);
  }

  /** Merges JSON into the spec of an AutoscalingRunnerSet. */
  void change(String name, String spec) {
    objects("AutoscalingRunnerSet")
        .withName(name)
        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\":" + spec + "}");
  }

  /** Has ARC remove its idle runners. A listener that is not parked would undo it. */
  void scaleToZero() {
    objects("EphemeralRunnerSet")
        .resources()
        .forEach(
            set ->
                set.patch(
                    PatchContext.of(PatchType.JSON_MERGE),
                    "{\"spec\":{\"replicas\":0,\"patchID\":0}}"));
  }

  /** Fails with the end of the controller's log. The controller must be running. */
  void await(String what, BooleanSupplier condition) {
    controller.await(what, ofMinutes(2), condition);
  }

  private static Path corpus() {
    Path folder = Path.of(System.getenv().getOrDefault("RUNNEL_CORPUS", ""), "arc-scale-set");
    if (!Files.isDirectory(folder)) {
      throw Program.missing(
          "RUNNEL_CORPUS needs a folder arc-scale-set with ARC's four CRDs, gzipped, and rendered-default.yaml.");
    }
    return folder;
  }

  @Override
  public void close() throws Exception {
    controller.close();
    listeners.close();
  }
}
