package io.runnel.cli.migration;

import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.ApiException;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.ResultCommand;
import io.runnel.cli.config.Forms;
import io.runnel.cli.install.ClusterFlags;
import io.runnel.schemas.Internal;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "release",
    description =
        "Hand adopted HRAs back to ARC's webhook server, with the capacity that they have. Stop Runnel first.")
@Internal
public final class ReleaseCommand extends ResultCommand {
  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "The cluster. Default: KUBECONFIG, or ~/.kube/config.")
  @Nullable Path kubeconfig;

  @Option(
      names = "--namespace",
      paramLabel = "NAME",
      description = "Only the HRAs in this namespace.")
  @Nullable String namespace;

  @Option(
      names = "--topic-prefix",
      paramLabel = "PREFIX",
      descriptionKey = "RUNNEL_TOPIC_PREFIX",
      description =
          "Names the actuator's Lease. Default: that of the configuration, or runnel. Variable: RUNNEL_TOPIC_PREFIX.")
  @Nullable String topicPrefix;

  @Option(
      names = "--lease-namespace",
      paramLabel = "NAME",
      descriptionKey = "RUNNEL_LEASE_NAMESPACE",
      description = "Where that Lease is. Default: any. Variable: RUNNEL_LEASE_NAMESPACE.")
  @Nullable String leaseNamespace;

  @Option(names = "--force", description = "Do not check that the actuator has stopped.")
  boolean force;

  @Option(names = "--dry-run", description = "Show what would change.")
  boolean dryRun;

  record Result(boolean dryRun, List<Release.Released> hras) {}

  @Override
  protected int run(Console console) {
    String within = orAll("--namespace", namespace);
    List<Release.Released> hras;
    try (var client =
        new KubernetesClientBuilder()
            .withConfig(ClusterFlags.access(kubeconfig, environment()))
            .build()) {
      Release release = new Release(Api.of(client, new SimpleMeterRegistry()), dryRun);
      if (!force && !dryRun) {
        requireStopped(release);
      }
      hras = release.all(within);
    } catch (ApiException e) {
      throw Failure.failed(
          e.getMessage()
              + (e.status() == 404
                  ? " Is ARC installed in this cluster?"
                  : " Nothing was changed."));
    }
    if (json) {
      console.json(new Result(dryRun, hras));
    } else if (hras.isEmpty()) {
      console.line("No HRA has a reservation of Runnel's.");
    } else {
      Console.Table table = console.table("HRA RESERVATIONS UNTIL OUTCOME");
      for (Release.Released hra : hras) {
        table.row(
            hra.namespace() + "/" + hra.name(),
            hra.reservations(),
            hra.until(),
            Objects.requireNonNullElse(hra.problem(), dryRun ? "would be released" : "released"));
      }
      table.print();
    }
    return hras.stream().allMatch(hra -> hra.problem() == null) ? 0 : 1;
  }

  private void requireStopped(Release release) {
    String prefix = prefixOf(topicPrefix, config().kafka());
    Optional<String> lease;
    try {
      lease = release.liveLease(orAll("--lease-namespace", leaseNamespace), prefix);
    } catch (ApiException e) {
      throw e.status() == 403
          ? Failure.failed(
              e.getMessage()
                  + " Pass --lease-namespace, or --force if you know that Runnel has stopped.")
          : e;
    }
    if (lease.isPresent()) {
      throw Failure.failed(
          "An actuator holds the Lease %s, and would write its reservations again. Stop it first. If it is another installation's, pass --lease-namespace."
              .formatted(lease.orElseThrow()));
    }
  }

  private static String orAll(String flag, @Nullable String namespace) {
    return namespace == null ? "" : Failure.check(flag, namespace, Forms::namespace);
  }
}
