package io.runnel.cli.operations;

import static java.time.Duration.ofSeconds;

import io.runnel.cli.api.DrainOrder;
import io.runnel.cli.api.Fleets;
import io.runnel.cli.api.PoolInfo;
import io.runnel.cli.api.Pools;
import io.runnel.cli.command.AdminClient;
import io.runnel.cli.command.ClientCommand;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.schemas.Durations;
import io.runnel.schemas.PoolId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Gives an order for a cluster or a pool, and follows the pools until it has taken effect. */
abstract class DrainOrderCommand extends ClientCommand {
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration TO_BE_DECIDED = ofSeconds(30);

  @Option(names = "--cluster", paramLabel = "NAME", description = "All pools of this cluster.")
  @Nullable String cluster;

  @Option(names = "--pool", paramLabel = "ID", description = "One pool, as cluster/namespace/name.")
  @Nullable PoolId pool;

  @Option(
      names = "--wait",
      description = "Show progress until the pools are empty, or for undrain available.")
  boolean wait;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      description = "Fail if --wait takes longer. The order stands.")
  @Nullable Duration timeout;

  @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the record in the log.")
  @Nullable String reason;

  private final boolean draining;

  DrainOrderCommand(boolean draining) {
    this.draining = draining;
  }

  /** What a pool still has to do before --wait ends; empty if nothing. */
  abstract Optional<String> outstanding(PoolInfo pool);

  @Override
  protected final int run(Console console) throws InterruptedException {
    if ((cluster == null) == (pool == null)) {
      throw Failure.wrongUse("Give either --cluster NAME or --pool ID. runnel status lists both.");
    }
    if (timeout != null && !wait) {
      throw Failure.wrongUse("--timeout limits --wait, so give both.");
    }
    AdminClient client = client();
    client.post(
        "drains",
        new DrainOrder(
            fleet,
            cluster,
            Objects.toString(pool, null),
            draining,
            System.getProperty("user.name"),
            reason),
        Fleets.class);
    PoolInfo.DrainedBy order = pool == null ? PoolInfo.DrainedBy.CLUSTER : PoolInfo.DrainedBy.POOL;
    List<PoolInfo> pools =
        follow(
            client,
            TO_BE_DECIDED,
            false,
            each ->
                each.drainedBy().contains(order) == draining
                    ? Optional.empty()
                    : Optional.of("the scaler has not read the order"));
    if (wait) {
      pools = follow(client, timeout, true, this::outstanding);
    }
    if (json) {
      console.json(new Pools(pools));
      return 0;
    }
    String subject = pool == null ? "Cluster " + cluster : "Pool " + pool;
    if (!draining) {
      console.line(subject + " is no longer drained by this order.");
    } else {
      console.line(
          subject
              + (wait
                  ? " is drained."
                  : " takes no new jobs. Those that are running there will finish."));
    }
    if (!pools.isEmpty()) {
      StatusCommand.pools(console, pools);
    }
    return 0;
  }

  private List<PoolInfo> follow(
      AdminClient client,
      @Nullable Duration patience,
      boolean aloud,
      Function<PoolInfo, Optional<String>> outstanding)
      throws InterruptedException {
    Instant start = Instant.now();
    List<String> said = List.of();
    while (true) {
      List<String> waitingFor;
      try {
        List<PoolInfo> pools =
            client.get("pools", Pools.class).pools().stream().filter(this::concerns).toList();
        waitingFor =
            pools.stream()
                .flatMap(
                    each -> outstanding.apply(each).map(what -> each.id() + ": " + what).stream())
                .toList();
        if (waitingFor.isEmpty()) {
          return pools;
        }
      } catch (Failure e) {
        // A drain outlasts a restart of the server.
        waitingFor = List.of(String.valueOf(e.getMessage()));
      }
      for (String line : waitingFor) {
        if (aloud && !said.contains(line)) {
          stderr().line(line);
        }
      }
      said = waitingFor;
      if (patience != null && Instant.now().isAfter(start.plus(patience))) {
        throw Failure.failed(
            "The order stands, but after "
                + Durations.format(patience)
                + ":\n"
                + String.join("\n", waitingFor));
      }
      Thread.sleep(POLL.toMillis());
    }
  }

  private boolean concerns(PoolInfo each) {
    return pool == null ? each.cluster().equals(cluster) : each.id().equals(pool.toString());
  }
}
