package io.runnel.cli.audit;

import static java.util.Objects.requireNonNull;

import io.runnel.audit.history.Archive;
import io.runnel.audit.history.History;
import io.runnel.audit.history.LogHistory;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.Subcommand;
import io.runnel.cli.config.Config;
import io.runnel.cli.config.Forms;
import io.runnel.schemas.log.Log;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Where a command finds the past: in the log, or in exports of it. */
final class HistoryFlags {
  private static final int ORDER = Subcommand.LAST - 10;

  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  @Option(
      names = "--from",
      paramLabel = "FILE",
      order = ORDER,
      description =
          "Read an export, and not the log. Repeat it for each part, or name their folder.")
  List<Path> parts = new ArrayList<>();

  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      order = ORDER + 1,
      descriptionKey = "RUNNEL_KAFKA",
      description =
          "The log's brokers. Default: the embedded one, 127.0.0.1:9092. Variable: RUNNEL_KAFKA.")
  @Nullable String kafka;

  @Option(
      names = "--topic-prefix",
      paramLabel = "PREFIX",
      order = ORDER + 2,
      descriptionKey = "RUNNEL_TOPIC_PREFIX",
      description =
          "Default: runnel. A dry run's is runnel-dry-run. Variable: RUNNEL_TOPIC_PREFIX.")
  @Nullable String topicPrefix;

  /** Whether the command line itself, and not a variable, names a log or an export. */
  boolean areGiven() {
    return !parts.isEmpty() || namesLog();
  }

  History open(Supplier<Config> config) {
    if (parts.isEmpty()) {
      return log(config);
    } else if (namesLog()) {
      throw Failure.wrongUse(
          "--from reads an export, so --kafka and --topic-prefix do not apply. Leave out the one or the other.");
    }
    return new Archive(parts);
  }

  LogHistory log(Supplier<Config> config) {
    Config.Kafka file = config.get().kafka();
    String servers =
        kafka == null
            ? Objects.requireNonNullElse(file.bootstrapServers(), "127.0.0.1:9092")
            : Failure.check("--kafka", kafka, Forms::servers);
    String prefix = Subcommand.prefixOf(topicPrefix, file);
    return LogHistory.of(Log.open(file.at(servers, prefix)));
  }

  private boolean namesLog() {
    return Stream.of("--kafka", "--topic-prefix")
        .anyMatch(requireNonNull(command).commandLine().getParseResult()::hasMatchedOption);
  }
}
