package io.runnel.cli.config;

import io.runnel.actuator.yaml.Node;
import io.runnel.audit.Wildcard;
import io.runnel.audit.report.CostCenter;
import io.runnel.audit.retention.Retention;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads how long the history is kept, and who is billed for it. */
final class HistorySection {
  private HistorySection() {}

  static Retention retention(Node history, Values values) {
    history.only("keep", "archive", "ignoreLabels");
    Duration keep = values.as(history.get("keep"), HistorySection::span);
    return new Retention(
        keep,
        history.get("archive").isPresent() ? archiving(history.get("archive"), keep, values) : null,
        values.list(history.get("ignoreLabels"), HistorySection::label));
  }

  static List<CostCenter> costCenters(Node list, Values values) {
    List<CostCenter> centers = new ArrayList<>();
    for (Node item : list.items()) {
      item.only("name", "repositories");
      String name = values.as(item.get("name").required(), HistorySection::name, "");
      if (!name.isEmpty()
          && centers.stream().anyMatch(center -> center.name().equalsIgnoreCase(name))) {
        item.get("name")
            .problem("is \"" + name + "\", like an earlier cost center's. Join the two.");
      }
      centers.add(
          new CostCenter(
              name, values.list(item.get("repositories").required(), Forms::repositories)));
    }
    return centers;
  }

  private static Retention.@Nullable Archiving archiving(
      Node archive, @Nullable Duration inKafka, Values values) {
    archive.only("directory", "every", "keep");
    Path directory =
        values.as(archive.get("directory").required(), text -> values.path(name(text)));
    Duration every = values.as(archive.get("every"), HistorySection::span, Duration.ofDays(1));
    Duration keep = values.as(archive.get("keep"), HistorySection::span);
    if (keep != null && inKafka != null && keep.compareTo(inKafka) < 0) {
      archive
          .get("keep")
          .problem(
              "is shorter than history.keep, so events would leave Kafka that no part holds. Raise it, or lower history.keep. Note that m stands for minutes, and d for days.");
    }
    return directory == null ? null : new Retention.Archiving(directory, every, keep);
  }

  private static Duration span(String text) {
    Duration span = Forms.duration(text);
    if (span.toSeconds() < 1) {
      throw new IllegalArgumentException(
          "\"" + text + "\" is too short. The least is 1s; to keep all for ever, leave keep out.");
    }
    return span;
  }

  private static String name(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("it is empty. Give it a value.");
    }
    return text.strip();
  }

  private static String label(String text) {
    if (Wildcard.of(name(text)).matcher("self-hosted").matches()) {
      throw new IllegalArgumentException(
          "\""
              + text
              + "\" would hide jobs for your own runners. List only the labels of GitHub's, such as ubuntu-*.");
    }
    return name(text);
  }
}
