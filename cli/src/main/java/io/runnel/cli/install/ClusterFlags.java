package io.runnel.cli.install;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.runnel.actuator.ActuatorOptions;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.cli.command.Failure;
import io.runnel.cli.config.Forms;
import io.runnel.cli.config.InvalidFiles;
import io.runnel.cli.run.Plan;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Timing;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** Which cluster an actuator serves, and where its pools come from. */
@Internal
public final class ClusterFlags {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterFlags.class);

  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description =
          "The cluster that this actuator serves. Default: KUBECONFIG, ~/.kube/config, or the pod's own.")
  @Nullable Path kubeconfig;

  @Option(
      names = "--cluster",
      paramLabel = "NAME",
      descriptionKey = "RUNNEL_CLUSTER",
      description =
          "Its name. Default: local, on the embedded broker only. Variable: RUNNEL_CLUSTER.")
  @Nullable String name;

  @Option(
      names = "--lease-namespace",
      paramLabel = "NAME",
      descriptionKey = "RUNNEL_LEASE_NAMESPACE",
      description =
          "Where the actuator keeps its Lease. Default: that of the pod or the kubeconfig. Variable: RUNNEL_LEASE_NAMESPACE.")
  @Nullable String leaseNamespace;

  @Option(
      names = "--adopt-hras",
      description = "Treat the HorizontalRunnerAutoscalers in the fleets' namespaces as pools.")
  boolean adoptHras;

  @Option(
      names = "--pools",
      paramLabel = "FILE",
      description = "Take pools from these manifests, not from the cluster. Repeatable.")
  List<Path> poolFiles = new ArrayList<>();

  boolean namesPools() {
    return adoptHras || !poolFiles.isEmpty();
  }

  /** The caller closes the client. */
  ActuatorOptions options(
      Plan.Storage storage, boolean dryRun, Timing timing, Map<String, String> environment) {
    if (name == null && storage.bootstrapServers() != null) {
      throw Failure.wrongUse(
          "An actuator on an external broker needs --cluster NAME, since other clusters may share the log. Or leave the role out, with --roles.");
    }
    String cluster = name == null ? "local" : Failure.check("--cluster", name, Forms::name);
    PoolFiles pools = poolFiles.isEmpty() ? null : pools();
    if (dryRun && pools != null && kubeconfig == null) {
      return new ActuatorOptions(cluster, null, "default", adoptHras, pools, true, timing);
    }
    Config access = access(kubeconfig, environment);
    String namespace =
        leaseNamespace == null
            ? Objects.requireNonNullElse(access.getNamespace(), "default")
            : Failure.check("--lease-namespace", leaseNamespace, Forms::namespace);
    LOG.info("Cluster {} is {}.", cluster, access.getMasterUrl());
    return new ActuatorOptions(
        cluster,
        new KubernetesClientBuilder().withConfig(access).build(),
        namespace,
        adoptHras,
        pools,
        dryRun,
        timing);
  }

  private PoolFiles pools() {
    PoolFiles pools = PoolFiles.read(poolFiles);
    if (!pools.problems().isEmpty()) {
      throw new InvalidFiles(pools.problems());
    }
    pools.notes().forEach(note -> LOG.warn("{}", note));
    if (pools.pools().isEmpty()) {
      LOG.warn("There is no pool in {}.", poolFiles);
    }
    return pools;
  }

  public static Config access(@Nullable Path kubeconfig, Map<String, String> environment) {
    return ClusterAccess.complete(
        kubeconfig == null ? lookUp(environment) : read(kubeconfig), environment);
  }

  private static Config lookUp(Map<String, String> environment) {
    Config access = Config.autoConfigure(null);
    if (access.getCurrentContext() == null && !environment.containsKey("KUBERNETES_SERVICE_HOST")) {
      throw Failure.wrongUse(
          "Runnel found no cluster. Give it --kubeconfig FILE, or try Runnel without one: run --dry-run --pools FILE.");
    }
    return access;
  }

  private static Config read(Path file) {
    if (!Files.isReadable(file) || Files.isDirectory(file)) {
      throw Failure.wrongUse("--kubeconfig is wrong: there is no readable file " + file + ".");
    }
    Config access;
    try {
      access = Config.fromKubeconfig(file.toFile());
    } catch (RuntimeException e) {
      // The parser's message would quote the file, credentials and all.
      throw Failure.wrongUse(
          "--kubeconfig is wrong: "
              + file
              + " cannot be used as one. See what kubectl --kubeconfig "
              + file
              + " version says.");
    }
    if (access.getCurrentContext() == null) {
      throw Failure.wrongUse(
          "--kubeconfig is wrong: "
              + file
              + " has no current context. Set one with kubectl config use-context.");
    }
    return access;
  }
}
