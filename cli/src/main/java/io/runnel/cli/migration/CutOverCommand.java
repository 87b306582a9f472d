package io.runnel.cli.migration;

import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.pool.Names;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.Subcommand;
import io.runnel.cli.install.ClusterFlags;
import io.runnel.schemas.Internal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "cutover",
    description =
        "Take a scale set over from ARC, with jobs in flight. A RunnerPool must serve it already. It can be repeated.")
@Internal
public final class CutOverCommand extends Subcommand {
  @Parameters(
      paramLabel = "NAMESPACE/NAME",
      arity = "1..*",
      description = "An AutoscalingRunnerSet.")
  List<String> sets = new ArrayList<>();

  @Option(names = "--roll-back", description = "Hand the set back to ARC, and drain its pools.")
  boolean rollBack;

  @Option(
      names = "--retire",
      description =
          "After a cut-over: delete the AutoscalingRunnerSet, and keep its set at GitHub.")
  boolean retire;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      description = "How long each step may take. Default: 2m.")
  Duration timeout = Duration.ofMinutes(2);

  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "The cluster. Default: KUBECONFIG, or ~/.kube/config.")
  @Nullable Path kubeconfig;

  @Override
  protected int run(Console console) throws InterruptedException {
    if (rollBack && retire) {
      throw Failure.wrongUse("Give either --roll-back or --retire.");
    }
    for (String set : sets) {
      if (!set.matches("[^/]+/[^/]+") || !Stream.of(set.split("/", 2)).allMatch(Names::isValid)) {
        throw Failure.wrongUse(
            "Write an AutoscalingRunnerSet as NAMESPACE/NAME, such as arc-runners/builders.");
      }
    }
    try (var client =
        new KubernetesClientBuilder()
            .withConfig(ClusterFlags.access(kubeconfig, environment()))
            .build()) {
      Api api = Api.of(client, new SimpleMeterRegistry()).writingWhile(() -> true);
      for (String set : sets) {
        String[] parts = set.split("/", 2);
        console.line(set + ":");
        CutOver cutOver =
            new CutOver(api, new ArcRelease(api, parts[0], parts[1]), console, timeout);
        if (rollBack) {
          cutOver.toArc();
        } else if (retire) {
          cutOver.retire();
        } else {
          cutOver.toRunnel();
        }
      }
    } catch (ApiException e) {
      throw Failure.failed(
          e.getMessage()
              + (e.status() == 404
                  ? " Are ARC and Runnel installed in this cluster?"
                  : " Mend that, and run this again."));
    }
    return 0;
  }
}
