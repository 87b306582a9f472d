package io.runnel.cli.operations;

import static java.util.Objects.requireNonNullElse;

import io.runnel.cli.api.JobInfo;
import io.runnel.cli.api.PoolInfo;
import io.runnel.cli.api.Releases;
import io.runnel.cli.api.ScaleSetInfo;
import io.runnel.cli.api.Status;
import io.runnel.cli.command.ClientCommand;
import io.runnel.cli.command.Console;
import io.runnel.schemas.Internal;
import io.runnel.schemas.event.SetSession;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description =
        "Show each pool's size and why, the scale sets and clusters, and what is waiting or was refused.")
@Internal
public final class StatusCommand extends ClientCommand {
  @Override
  protected int run(Console console) throws InterruptedException {
    Status status = client().get("status", Status.class);
    if (json) {
      console.json(status);
      return 0;
    }
    for (Status.FleetInfo each : status.fleets()) {
      if (!each.equals(status.fleets().get(0))) {
        console.blank();
      }
      summary(console, each, status.at());
      pools(
          console,
          status.pools().stream().filter(pool -> pool.fleet().equals(each.name())).toList());
      scaleSets(console, each.scaleSets());
      clusters(console, each, status.at());
      processes(console, each.releases());
      queued(console, each, status.at());
      unmatched(console, each, status.at());
      refused(console, each, status.at());
    }
    return 0;
  }

  private static void summary(Console console, Status.FleetInfo fleet, Instant now) {
    String jobs =
        new TreeMap<>(fleet.jobs())
            .descendingMap().entrySet().stream()
                .filter(state -> state.getValue() > 0)
                .map(state -> state.getValue() + " " + state.getKey().code())
                .collect(Collectors.joining(", "));
    Instant last = fleet.lastDeliveryAt();
    String noDelivery = fleet.scaleSets().isEmpty() ? " No delivery yet." : "";
    console.line(
        "Fleet %s. %s.%s"
            .formatted(
                fleet.name(),
                jobs.isEmpty() ? "No jobs" : "Jobs: " + jobs,
                last == null ? noDelivery : " Last delivery " + Console.age(last, now) + " ago."));
  }

  public static void pools(Console console, List<PoolInfo> pools) {
    console.blank();
    if (pools.isEmpty()) {
      console.line(
          "No pools. Create a RunnerPool, or run with --adopt-hras; runnel doctor looks for the cause.");
      return;
    }
    Console.Table table = console.table("POOL DESIRED OBSERVED RUNNING RESERVED MIN MAX STATE WHY");
    for (PoolInfo pool : pools) {
      table.row(
          pool.id(),
          pool.desired(),
          pool.observed(),
          pool.running(),
          pool.reserved(),
          pool.minRunners(),
          pool.maxRunners(),
          state(pool),
          pool.message());
    }
    table.print();
    for (PoolInfo pool : pools) {
      if (pool.trouble() != null) {
        console.line(
            "! %s, %s: %s"
                .formatted(pool.id(), pool.trouble().reason().code(), pool.trouble().message()));
      }
    }
  }

  public static void scaleSets(Console console, List<ScaleSetInfo> sets) {
    if (sets.isEmpty()) {
      return;
    }
    console.blank();
    Console.Table table =
        console.table("SCALE-SET SESSION RUNNING QUEUED GITHUB-COUNTS CAPACITY POOLS");
    for (ScaleSetInfo set : sets) {
      table.row(
          set.id(),
          session(set),
          set.running(),
          set.queued(),
          set.statistics() == null ? null : set.statistics().assigned(),
          set.capacity(),
          set.pools());
    }
    table.print();
    for (ScaleSetInfo set : sets) {
      if (set.session() != null && set.session().condition() != SetSession.Condition.OPEN) {
        console.line("! %s, %s: %s".formatted(set.id(), session(set), set.session().message()));
      }
    }
  }

  private static String session(ScaleSetInfo set) {
    return set.session() == null
        ? "none yet"
        : set.session().condition().name().toLowerCase(Locale.ROOT);
  }

  private static String state(PoolInfo pool) {
    if (!pool.drainedBy().isEmpty()) {
      return pool.running() + pool.observed() == 0 ? "drained" : "draining";
    }
    if (!pool.available()) {
      return "unavailable";
    }
    return pool.trouble() == null ? "available" : "capped";
  }

  private static void clusters(Console console, Status.FleetInfo fleet, Instant now) {
    console.blank();
    if (fleet.clusters().isEmpty()) {
      console.line("No cluster's actuator has reported.");
      return;
    }
    Console.Table table = console.table("CLUSTER STATE HEARD");
    for (Status.ClusterInfo cluster : fleet.clusters()) {
      table.row(
          cluster.name(),
          cluster.liveness().name().toLowerCase(Locale.ROOT)
              + (cluster.drained() ? ", drained" : ""),
          Console.age(cluster.heardAt(), now) + " ago",
          cluster.refusedUid() == null
              ? ""
              : "A second cluster under this name was refused: " + cluster.refusedUid());
    }
    table.print();
  }

  private static void processes(Console console, @Nullable Releases releases) {
    if (releases == null) {
      return;
    }
    console.blank();
    Console.Table table = console.table("PROCESS ROLES VERSION HOLDS-BACK");
    for (Releases.ProcessInfo process : releases.processes()) {
      table.row(
          process.name(),
          process.roles(),
          process.version(),
          requireNonNullElse(process.holdsBack(), "nothing"));
    }
    table.print();
    if (releases.waitingFor() != null) {
      console.line(
          "The fleet stays at format "
              + releases.format()
              + ", waiting for "
              + releases.waitingFor()
              + ".");
    }
  }

  private static void queued(Console console, Status.FleetInfo fleet, Instant now) {
    if (!fleet.longestQueued().isEmpty()) {
      console.blank();
      console.line("Queued longest:");
      JobsCommand.table(console, fleet.longestQueued(), now).print("  ");
    }
  }

  private static void unmatched(Console console, Status.FleetInfo fleet, Instant now) {
    if (fleet.unmatched().isEmpty()) {
      return;
    }
    console.blank();
    console.line("Jobs that fit no pool (runnel explain JOB gives each pool's objection):");
    Console.Table table = console.table("COUNT LABELS REPOSITORY OLDEST AGE REASON");
    for (Status.Unmatched kind : fleet.unmatched()) {
      JobInfo job = kind.oldest();
      table.row(
          kind.count(),
          job.labels(),
          job.repository(),
          job.id(),
          Console.age(job.queuedAt(), now),
          job.reason().code());
    }
    table.print("  ");
  }

  private static void refused(Console console, Status.FleetInfo fleet, Instant now) {
    if (!fleet.rejected().isEmpty()) {
      console.blank();
      console.line("Rejected deliveries:");
      Console.Table table = console.table("STATUS COUNT LAST CAUSE");
      fleet
          .rejected()
          .forEach(
              r ->
                  table.row(r.status(), r.count(), Console.age(r.at(), now) + " ago", r.message()));
      table.print("  ");
    }
    if (fleet.jobLimit() != null && fleet.jobLimit().overflow() > 0) {
      console.blank();
      console.line(
          Console.count(fleet.jobLimit().overflow(), "job")
              + " in the overflow, and not counted above. runnel doctor says what to do.");
    }
    if (fleet.setAside() > 0) {
      console.blank();
      console.line(
          Console.count(fleet.setAside(), "record")
              + " set aside. The scaler's log and the decisions give the offsets and causes.");
    }
  }
}
