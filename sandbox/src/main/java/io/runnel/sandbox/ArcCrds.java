package io.runnel.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;

/** The definitions of ARC's kinds. */
final class ArcCrds {
  static final List<String> KINDS =
      List.of("HorizontalRunnerAutoscaler", "RunnerDeployment", "RunnerSet", "Runner");

  private ArcCrds() {}

  static void install(KubernetesClient client) {
    install(client, "actions.summerwind.dev", "arc-crds", KINDS);
  }

  static void installForScaleSets(KubernetesClient client) {
    install(
        client,
        "actions.github.com",
        "arc-scale-set",
        List.of(
            "AutoscalingRunnerSet",
            "AutoscalingListener",
            "EphemeralRunnerSet",
            "EphemeralRunner"));
  }

  private static synchronized void install(
      KubernetesClient client, String group, String folder, List<String> kinds) {
    for (String kind : kinds) {
      String name = plural(kind) + "." + group;
      if (client.apiextensions().v1().customResourceDefinitions().withName(name).get() == null) {
        Manifests.apply(client, "default", definition(group, folder, kind));
      }
    }
  }

  static String plural(String kind) {
    return kind.toLowerCase(Locale.ROOT) + "s";
  }

  private static String definition(String group, String folder, String kind) {
    String corpus = System.getenv().getOrDefault("RUNNEL_CORPUS", "");
    try (InputStream in =
        corpus.isEmpty()
            ? requireNonNull(ArcCrds.class.getResourceAsStream("arc-crd.yaml"))
            : new GZIPInputStream(
                Files.newInputStream(Path.of(corpus, folder, plural(kind) + ".yaml.gz")))) {
      String text = new String(in.readAllBytes(), UTF_8);
      return corpus.isEmpty()
          ? text.replace("PLURAL", plural(kind)).replace("KIND", kind).replace("GROUP", group)
          : text;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
