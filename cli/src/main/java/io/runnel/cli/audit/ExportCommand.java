package io.runnel.cli.audit;

import io.runnel.audit.AuditException;
import io.runnel.audit.history.Archive;
import io.runnel.audit.history.Export;
import io.runnel.audit.history.History;
import io.runnel.audit.history.Position;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.Subcommand;
import io.runnel.schemas.Internal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description = "Write the log to an archive that needs no broker, or to JSON Lines.")
@Internal
public final class ExportCommand extends Subcommand {
  @Option(
      names = "--out",
      paramLabel = "FILE",
      required = true,
      description = "It is replaced only once the export is whole.")
  Path out = Path.of("");

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "avro, or jsonl for other tools. Default: jsonl for a name that ends in .jsonl, .ndjson or .json, or else avro.")
  Export.@Nullable Format format;

  @Option(
      names = "--after",
      paramLabel = "FILE",
      description = "Write the next part: only what the log has gained since this archive.")
  @Nullable Path after;

  @Mixin HistoryFlags source = new HistoryFlags();

  @Option(names = "--json", order = LAST - 1, description = "Print the summary as JSON.")
  boolean json;

  @Override
  protected int run(Console console) {
    Stream.concat(source.parts.stream(), Stream.ofNullable(after)).forEach(this::protect);
    History history = after == null ? source.open(this::config) : rest(after);
    Export.Format chosen =
        format != null
            ? format
            : out.toString().matches("(?i).*\\.(jsonl?|ndjson)")
                ? Export.Format.JSONL
                : Export.Format.AVRO;
    Export.Summary summary =
        ProgressLine.during("Exporting", progress -> Export.write(history, out, chosen, progress));
    // An export to standard output must be all that is there.
    Console report = out.startsWith("/dev/stdout") ? stderr() : console;
    if (json) {
      report.json(summary);
    } else {
      report.line(
          "Wrote %s and %s to %s."
              .formatted(
                  Console.count(summary.events(), "event"),
                  Console.count(summary.decisions(), "decision"),
                  out));
      if (summary.undecided() > 0) {
        report.line(
            "Left for the next part: "
                + Console.count(summary.undecided(), "event")
                + " that the scaler has not decided yet.");
      }
    }
    return 0;
  }

  private History rest(Path earlier) {
    if (!source.parts.isEmpty()) {
      throw Failure.wrongUse(
          "--after continues an archive from the log, so --from does not apply.");
    }
    List<Position> end =
        ProgressLine.during("Checking the earlier part", new Archive(List.of(earlier))::end);
    return source.log(this::config).after(end);
  }

  private void protect(Path input) {
    try {
      if (Files.exists(out)
          && (Files.isSameFile(input, out)
              || Files.isSameFile(input, out.toAbsolutePath().getParent()))) {
        throw Failure.wrongUse(
            "--out would replace "
                + (Files.isDirectory(input) ? out : input)
                + ", which is being read. Choose another name.");
      }
    } catch (IOException e) {
      throw AuditException.of(input, "read", e);
    }
  }
}
