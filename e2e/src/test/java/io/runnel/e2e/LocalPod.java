package io.runnel.e2e;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.KeyToPath;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.runnel.sandbox.ChildProcess;
import io.runnel.sandbox.ControlPlane;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Runs one of Runnel's pods as a local process, with the arguments, variables, volumes and token
 * that the API server's copy of it gives. Mounts move under a folder, and ports to free ones.
 */
final class LocalPod implements AutoCloseable {
  private static final Pattern EVERY_INTERFACE = Pattern.compile("=:(\\d+)$");

  final Pod pod;
  private final Container container;
  private final KubernetesClient client;
  private final Path root;
  private final Pattern mounted;
  private final Map<Integer, String> addresses = new HashMap<>();
  private final ChildProcess process;
  private Program program = Program.runnel();

  LocalPod(ControlPlane plane, Pod pod, Path dir) throws IOException {
    this.pod = pod;
    container = pod.getSpec().getContainers().get(0);
    client = plane.client();
    root = dir.resolve(pod.getMetadata().getNamespace() + "." + pod.getMetadata().getName());
    mounted =
        Pattern.compile(
            container.getVolumeMounts().stream()
                .map(VolumeMount::getMountPath)
                .collect(Collectors.joining("|", "(?<=^|[=: ])(", ")\\b")));
    for (VolumeMount mount : container.getVolumeMounts()) {
      Volume volume =
          pod.getSpec().getVolumes().stream()
              .filter(it -> it.getName().equals(mount.getName()))
              .findFirst()
              .orElseThrow();
      fill(Files.createDirectories(Path.of(root + mount.getMountPath())), volume);
    }
    container
        .getEnv()
        .forEach(
            variable -> program = program.with(variable.getName(), moved(variable.getValue())));
    program = program.in(root).with("RUNNEL_EMBEDDED_KAFKA_ADDR", RunnelProcess.freeAddress());
    Object[] args = container.getArgs().stream().map(this::moved).map(this::onLoopback).toArray();
    process = ChildProcess.start(program.builder(args), Path.of(root + ".log"));
  }

  /** Waits until each of its probes passes. */
  void awaitReady() {
    for (Probe probe :
        List.of(
            container.getStartupProbe(),
            container.getLivenessProbe(),
            container.getReadinessProbe())) {
      URI url = url(probe.getHttpGet().getPort()).resolve(probe.getHttpGet().getPath());
      process.await(url + " answered", ofMinutes(2), () -> answers(url));
    }
  }

  /** Where a named port of the container leads. */
  URI url(IntOrString port) {
    int number =
        container.getPorts().stream()
            .filter(it -> it.getName().equals(port.getStrVal()))
            .findFirst()
            .orElseThrow()
            .getContainerPort();
    assertThat(addresses).as("the ports in %s", container.getArgs()).containsKey(number);
    return URI.create("http://" + addresses.get(number));
  }

  URI adminUrl() {
    return url(new IntOrString("admin"));
  }

  /** As {@code kubectl exec POD -- runnel COMMAND}. */
  String exec(String command) {
    return program.output(command, "--server", adminUrl());
  }

  String log() {
    return process.log();
  }

  private static boolean answers(URI url) {
    try {
      return Http.get(url).statusCode() == 200;
    } catch (UncheckedIOException notListening) {
      return false;
    }
  }

  private void fill(Path folder, Volume volume) throws IOException {
    String namespace = pod.getMetadata().getNamespace();
    if (volume.getConfigMap() != null) {
      for (var file :
          client
              .configMaps()
              .inNamespace(namespace)
              .withName(volume.getConfigMap().getName())
              .require()
              .getData()
              .entrySet()) {
        Files.writeString(folder.resolve(file.getKey()), moved(file.getValue()));
      }
    } else if (volume.getSecret() != null) {
      for (var file :
          client
              .secrets()
              .inNamespace(namespace)
              .withName(volume.getSecret().getSecretName())
              .require()
              .getData()
              .entrySet()) {
        List<KeyToPath> items = volume.getSecret().getItems();
        if (items.isEmpty() || items.stream().anyMatch(it -> it.getKey().equals(file.getKey()))) {
          Files.write(folder.resolve(file.getKey()), Base64.getDecoder().decode(file.getValue()));
        }
      }
    } else if (volume.getProjected() != null) {
      serviceAccount(folder, namespace);
    }
  }

  /** These variables only move the files that a client in a pod reads. */
  private void serviceAccount(Path folder, String namespace) throws IOException {
    String token =
        client
            .serviceAccounts()
            .inNamespace(namespace)
            .withName(pod.getSpec().getServiceAccountName())
            .tokenRequest()
            .getStatus()
            .getToken();
    byte[] ca = Base64.getDecoder().decode(client.getConfiguration().getCaCertData());
    program =
        program
            .with("KUBERNETES_SERVICE_HOST", client.getMasterUrl().getHost())
            .with("KUBERNETES_SERVICE_PORT", client.getMasterUrl().getPort())
            .with(
                "KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN",
                Files.writeString(folder.resolve("token"), token))
            .with("KUBERNETES_CERTS_CA_FILE", Files.write(folder.resolve("ca.crt"), ca))
            .with("KUBENAMESPACE", Files.writeString(folder.resolve("namespace"), namespace));
  }

  private String moved(String text) {
    return mounted.matcher(text).replaceAll(path -> Matcher.quoteReplacement(root + path.group()));
  }

  private String onLoopback(String argument) {
    return EVERY_INTERFACE
        .matcher(argument)
        .replaceFirst(
            port ->
                "="
                    + addresses.computeIfAbsent(
                        Integer.valueOf(port.group(1)), unused -> RunnelProcess.freeAddress()));
  }

  @Override
  public void close() {
    process.close();
  }
}
