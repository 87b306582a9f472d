package io.runnel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.cli.command.Stop;
import io.runnel.cli.command.Subcommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** docs/cli.md is written from the commands themselves. */
class ReferenceTest {
  private static final String OPENING =
      """
      # Commands

      <!-- Written from the code by: mvn -pl cli -am test -Dtest=ReferenceTest -Dsurefire.failIfNoSpecifiedTests=false -Drunnel.regenerate -->

      In a checkout, `./runnel` builds when a source has changed and then becomes the JVM. It works from any
      directory. `JAVA_OPTS` overrules its JVM options, among them a heap of at most 512 MB.

      Results go to standard output and logs to standard error. A flag beats a variable, which beats the
      [configuration file](configuration.md).

      | Exit code | Meaning |
      |---|---|
      | 0 | Done, or stopped cleanly by SIGTERM or Ctrl-C |
      | 1 | Failed, not found, or a check found a fault |
      | 2 | Wrong use, or an invalid configuration or pool file |
      """;

  @Test
  void theReferenceIsUpToDate() throws IOException {
    Path page = Path.of(System.getProperty("runnel.root"), "docs", "cli.md");
    String current = reference();
    if (System.getProperty("runnel.regenerate") != null) {
      Files.createDirectories(page.getParent());
      Files.writeString(page, current);
    }

    assertThat(Files.readString(page))
        .as("docs/cli.md; run this test with -Drunnel.regenerate")
        .isEqualTo(current);
  }

  @Test
  void eachVariableThatIsDescribedIsTheOneThatIsRead() {
    for (CommandLine command :
        new Runnel(Map.of(), new Stop()).commandLine().getSubcommands().values()) {
      for (OptionSpec option : command.getCommandSpec().options()) {
        String described = String.join(" ", option.description());
        if (described.contains("RUNNEL_")) {
          assertThat(described).contains("Variable: " + option.descriptionKey() + ".");
        }
      }
    }
  }

  private static String reference() {
    List<CommandSpec> commands =
        new Runnel(Map.of(), new Stop())
            .commandLine().getSubcommands().values().stream()
                .map(CommandLine::getCommandSpec)
                .filter(command -> command.userObject() instanceof Subcommand)
                .toList();
    StringBuilder page = new StringBuilder(OPENING).append("\nEvery command takes:\n");
    page.append(table(commands.get(0).options().stream().filter(ReferenceTest::isShared).toList()));
    for (CommandSpec command : commands) {
      page.append("\n## runnel ").append(command.name()).append("\n\n");
      page.append(prose(command.usageMessage().description(), "\n")).append('\n');
      List<ArgSpec> own = new ArrayList<>(command.positionalParameters());
      command.options().stream()
          .filter(option -> !option.hidden() && !isShared(option))
          .sorted(Comparator.comparingInt(OptionSpec::order))
          .forEach(own::add);
      page.append(table(own));
    }
    return page.toString();
  }

  private static boolean isShared(OptionSpec option) {
    return option.order() >= Subcommand.LAST;
  }

  private static String table(List<? extends ArgSpec> arguments) {
    return arguments.stream()
        .map(
            argument ->
                "| `" + synopsis(argument) + "` | " + prose(argument.description(), " ") + " |\n")
        .collect(Collectors.joining("", "\n| Argument | Meaning |\n|---|---|\n", ""));
  }

  private static String synopsis(ArgSpec argument) {
    String value = argument.paramLabel() + (argument.splitRegex().isEmpty() ? "" : ",...");
    if (argument instanceof OptionSpec option) {
      return option.longestName() + (option.arity().max() == 0 ? "" : " " + value);
    }
    return value + (argument.isMultiValue() ? "..." : "");
  }

  private static String prose(String[] lines, String between) {
    return String.join(between, lines).replaceAll("--[a-z][a-z*-]+|\\b[A-Z]+_[A-Z_]+\\b", "`$0`");
  }
}
