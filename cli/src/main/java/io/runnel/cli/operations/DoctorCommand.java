package io.runnel.cli.operations;

import io.runnel.cli.api.Findings;
import io.runnel.cli.command.AdminClient;
import io.runnel.cli.command.ClientCommand;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import java.util.Comparator;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "doctor",
    description = {
      "Find out why nothing is scaling. Each finding comes with its fix.",
      "A process examines what its own roles use, so where roles are split, ask each. Exits with 1 on a fault."
    })
@Internal
public final class DoctorCommand extends ClientCommand {
  private static final String UNDER = " ".repeat(9);

  @Override
  protected int run(Console console) throws InterruptedException {
    Findings findings = examine(client());
    if (json) {
      console.json(findings);
    } else {
      print(console, findings.findings());
    }
    return findings.healthy() ? 0 : 1;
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
    for (Finding finding :
        findings.stream().sorted(Comparator.comparing(Finding::level)).toList()) {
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
