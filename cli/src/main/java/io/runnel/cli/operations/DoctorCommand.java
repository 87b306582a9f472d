package io.runnel.cli.operations;

import io.runnel.cli.api.Findings;
import io.runnel.cli.api.Probing;
import io.runnel.cli.command.AdminClient;
import io.runnel.cli.command.ClientCommand;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description = {
      "Find out why nothing is scaling. Each finding comes with its fix.",
      "A process examines what its own roles use, so where roles are split, ask each. Exits with 1 on a fault."
    })
@Internal
public final class DoctorCommand extends ClientCommand {
  private static final String UNDER = " ".repeat(9);
  private static final Duration POLL = Duration.ofMillis(500);

  @Option(
      names = "--probe",
      paramLabel = "POOL",
      arity = "0..1",
      fallbackValue = "",
      description =
          "Instead, start one real runner of this pool, see it come online, and remove it. Ask the pool's actuator. With only one pool, leave out its name.")
  @Nullable String probe;

  @Override
  protected int run(Console console) throws InterruptedException {
    if (probe != null) {
      return probe(console, probe);
    }
    Findings findings = examine(client());
    if (json) {
      console.json(findings);
    } else {
      print(console, findings.findings());
    }
    return findings.healthy() ? 0 : 1;
  }

  /** Prints each step as it ends, since a pod may take minutes. */
  private int probe(Console console, String pool) throws InterruptedException {
    AdminClient client = client();
    Probing probing = client.post("probes", new Probing.Order(pool), Probing.class);
    for (int printed = 0; ; probing = again(client, probing)) {
      for (; !json && printed < probing.steps().size(); printed++) {
        print(console, probing.steps().get(printed));
      }
      if (probing.done()) {
        break;
      }
      Thread.sleep(POLL.toMillis());
    }
    Findings steps = Findings.of(probing.steps());
    if (json) {
      console.json(steps);
    } else {
      summarize(console, steps.findings());
    }
    return steps.healthy() ? 0 : 1;
  }

  private static Probing again(AdminClient client, Probing earlier) throws InterruptedException {
    return client.get("probes", Probing.All.class).probes().stream()
        .filter(it -> it.pool().equals(earlier.pool()))
        .findFirst()
        .orElseThrow(
            () ->
                Failure.failed(
                    "The actuator has restarted, or the pool has gone. The pool removes what the probe made."));
  }

  private Findings examine(AdminClient client) throws InterruptedException {
    try {
      return client.get("doctor", Findings.class);
    } catch (Failure e) {
      return Findings.of(
          List.of(
              Finding.fault(
                  "runnel",
                  String.valueOf(e.getMessage()),
                  "Check --server, --token-file and --fleet, and read the server's log.")));
    }
  }

  /** The worst come last, where the eye is. */
  private static void print(Console console, List<Finding> findings) {
    findings.stream()
        .sorted(Comparator.comparing(Finding::level))
        .forEach(it -> print(console, it));
    summarize(console, findings);
  }

  private static void print(Console console, Finding finding) {
    String level = finding.level() == Finding.Level.OK ? "ok" : finding.level().name();
    console.line(
        level + UNDER.substring(level.length()) + finding.subject() + ": " + finding.message());
    if (finding.fix() != null) {
      String lead = "Fix: ";
      for (String line : finding.fix().lines().toList()) {
        console.line(UNDER + lead + line);
        lead = "     ";
      }
    }
  }

  private static void summarize(Console console, List<Finding> findings) {
    console.blank();
    console.line(
        count(findings, Finding.Level.FAULT, "fault")
            + ", "
            + count(findings, Finding.Level.WARNING, "warning")
            + ".");
  }

  private static String count(List<Finding> findings, Finding.Level level, String noun) {
    return Console.count(
        findings.stream().filter(finding -> finding.level() == level).count(), noun);
  }
}
