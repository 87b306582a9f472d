package io.runnel.cli.audit;

import io.runnel.audit.history.History;
import io.runnel.audit.replay.Replay;
import io.runnel.audit.replay.Verification;
import io.runnel.cli.api.PoolInfo;
import io.runnel.cli.api.Pools;
import io.runnel.cli.api.ScaleSetInfo;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.ResultCommand;
import io.runnel.cli.operations.StatusCommand;
import io.runnel.scaler.rules.Decider;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Sha256;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "replay",
    description =
        "Rebuild the pools from the nearest checkpoint and the events since. It disturbs nothing that is running.")
@Internal
public final class ReplayCommand extends ResultCommand {
  @Option(
      names = "--verify",
      description =
          "Compare with the recorded decisions and their hash chain, and print its head. Exits with 1 on a fault.")
  boolean verify;

  @Option(
      names = "--anchor",
      paramLabel = "HASH",
      description =
          "Verify, and require that a chain passes through this earlier head. Repeatable.")
  List<String> anchors = new ArrayList<>();

  @Option(
      names = "--at",
      paramLabel = "TIME",
      converter = TimeConverter.class,
      description =
          "Stop at this time: 2026-03-04T17:25:47Z, 2026-03-04 (in UTC), or 2h for so long ago.")
  @Nullable Instant at;

  @Mixin HistoryFlags source = new HistoryFlags();

  @Option(
      names = "--fleet",
      paramLabel = "NAME",
      order = LAST - 2,
      description = "Only this fleet.")
  @Nullable String fleet;

  record Verified(List<PoolInfo> pools, Verification verification) {}

  @Override
  protected int run(Console console) {
    var options =
        new Replay.Options(
            fleet, at, anchors.stream().map(ReplayCommand::digest).collect(Collectors.toSet()));
    History history = source.open(this::config);
    boolean verifies = verify || !anchors.isEmpty();
    Replay replay =
        ProgressLine.during(
            "Replaying",
            progress ->
                verifies
                    ? Replay.of(history, options, progress)
                    : Replay.fromNearestCheckpoint(history, options, progress));
    List<Replay.State> states = replay.states();
    if (fleet != null && states.isEmpty() && replay.verification().fleets().isEmpty()) {
      throw Failure.failed(
          "There is no event of the fleet "
              + fleet
              + (at == null ? "" : " up to " + at)
              + ". Leave out --fleet to see them all.");
    }
    states.stream()
        .filter(Replay.State::byOtherRules)
        .forEach(
            state ->
                stderr()
                    .line(
                        "Fleet "
                            + state.fleet()
                            + " then ran under other rules. Its pools are what this release makes of the events."));
    List<PoolInfo> pools = states.stream().flatMap(state -> poolsOf(state).stream()).toList();
    Verification verification = verifies ? replay.verification() : null;
    if (json) {
      console.json(verification == null ? new Pools(pools) : new Verified(pools, verification));
    } else if (verification == null) {
      print(console, states);
    } else {
      print(console, verification);
    }
    return verification == null || verification.verified() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private void print(Console console, List<Replay.State> states) {
    String when = at == null ? "at the end of the log" : "at " + at;
    if (states.isEmpty()) {
      console.line("There are no events, and so no pools, " + when + ".");
    }
    for (Replay.State state : states) {
      console.line(
          "Fleet "
              + state.fleet()
              + " "
              + when
              + (state.pools().isEmpty() ? " has no pools." : ":"));
      if (!state.pools().isEmpty()) {
        StatusCommand.pools(console, poolsOf(state));
        var sets = new ScaleSetInfo.Tally();
        state.jobs().forEach(sets::count);
        StatusCommand.scaleSets(console, sets.describe(state.scaleSets(), state.pools()));
      }
      console.blank();
    }
  }

  private static void print(Console console, Verification verification) {
    for (Verification.Chained fleet : verification.fleets()) {
      console.line("Fleet " + fleet.fleet() + ", partition " + fleet.partition());
      if (fleet.opening() != null) {
        console.line("  Opens at head " + fleet.opening());
      }
      for (Verification.Stretch stretch : fleet.stretches()) {
        console.line(
            "  Offsets %d to %d, rules version %d: %s and %s, %s."
                .formatted(
                    stretch.from(),
                    stretch.to(),
                    stretch.rulesVersion(),
                    Console.count(stretch.events(), "event"),
                    Console.count(stretch.decisions(), "decision"),
                    stretch.decidedAgain()
                        ? "decided again"
                        : "checked by their hash chain only, "
                            + (stretch.rulesVersion() == Decider.RULES_VERSION
                                ? "since no checkpoint had given the state yet"
                                : "since this release has other rules")));
      }
      console.line("  Head " + fleet.head());
    }
    if (verification.undecided() > 0) {
      console.line(
          "Not checked: "
              + Console.count(verification.undecided(), "event")
              + " that the scaler has not decided yet.");
    }
    verification
        .faults()
        .forEach(
            fault ->
                console.line(
                    "Fault"
                        + (fault.fleet() == null ? "" : " in fleet " + fault.fleet())
                        + ": "
                        + fault.message()));
    console.line(verdict(verification));
  }

  private static String verdict(Verification verification) {
    if (!verification.verified()) {
      return "Verification failed.";
    } else if (verification.fleets().isEmpty()) {
      return "There are no events to verify.";
    }
    return verification.fleets().stream()
            .flatMap(fleet -> fleet.stretches().stream())
            .allMatch(Verification.Stretch::decidedAgain)
        ? "Verified."
        : "Verified. What was not decided again rests on its hash chain alone, so compare the head with an --anchor.";
  }

  private static List<PoolInfo> poolsOf(Replay.State state) {
    return PoolInfo.of(state.fleet(), state.pools(), state.clusters());
  }

  private static Sha256 digest(String anchor) {
    if (!anchor.strip().matches("\\p{XDigit}{64}")) {
      throw Failure.wrongUse(
          "--anchor is \""
              + anchor
              + "\". Give the 64 hex digits of a head that replay --verify printed.");
    }
    return new Sha256(HexFormat.of().parseHex(anchor.strip()));
  }
}
