package io.runnel.actuator.template;

import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.target.Means;
import io.runnel.schemas.Internal;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** What the janitors of one fleet share, so that a thousand pools do not make a thousand lists. */
@Internal
public final class Sweeps {
  private record Selection(String namespace, String label) {}

  private record Listing(Instant at, List<String> runners) {}

  final OfflineRunners offline;

  /** Sweeps are slow, and have an executor of their own so that they delay no runner's start. */
  final Executor executor;

  private final Map<Selection, Listing> secrets = new HashMap<>();

  public Sweeps(Executor executor) {
    this(new OfflineRunners(), executor);
  }

  Sweeps(OfflineRunners offline, Executor executor) {
    this.offline = offline;
    this.executor = executor;
  }

  /** The runners that have a Secret of Runnel's, by a list begun no earlier than the given time. */
  List<String> withSecrets(Instant oldest, Means means) {
    return list(Blueprint.POOL_LABEL, Manifests::nameOf, oldest, means);
  }

  /** The same for the Secrets that container hooks make. */
  List<String> withHookSecrets(Instant oldest, Means means) {
    return list(
        RunnerPod.MADE_BY,
        secret -> Manifests.text(secret.at("/metadata/labels"), RunnerPod.MADE_BY),
        oldest,
        means);
  }

  private synchronized List<String> list(
      String label, Function<JsonNode, String> runner, Instant oldest, Means means) {
    Selection selection = new Selection(means.namespace(), label);
    Listing listing = secrets.get(selection);
    if (listing == null || listing.at().isBefore(oldest)) {
      Instant begun = means.now();
      List<JsonNode> found = means.api().listMetadata(Kind.SECRET, means.namespace(), label);
      listing = new Listing(begun, found.stream().map(runner).toList());
      secrets.put(selection, listing);
    }
    return listing.runners();
  }
}
