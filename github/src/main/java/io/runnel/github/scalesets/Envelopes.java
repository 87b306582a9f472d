package io.runnel.github.scalesets;

import static java.util.Objects.requireNonNullElse;

import io.runnel.github.Shape;
import io.runnel.github.Text;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Reads a queue's messages, whose body is a string that holds a JSON array. */
final class Envelopes {
  private static final String JOB_MESSAGES = "RunnerScaleSetJobMessages";

  private record Envelope(
      long messageId, String messageType, @Nullable String body, @Nullable JsonNode statistics) {}

  private record Fields(
      @Nullable String messageType,
      @Nullable String jobId,
      long runnerRequestId,
      long workflowRunId,
      @Nullable String ownerName,
      @Nullable String repositoryName,
      @Nullable String jobDisplayName,
      @Nullable String jobWorkflowRef,
      @Nullable List<@Nullable String> requestLabels,
      @Nullable String queueTime,
      @Nullable String scaleSetAssignTime,
      @Nullable String runnerAssignTime,
      @Nullable String finishTime,
      long runnerId,
      @Nullable String runnerName,
      @Nullable String result) {}

  private Envelopes() {}

  static Message read(Reply reply) {
    Envelope envelope = reply.as(Envelope.class);
    if (envelope.messageId() <= 0) {
      throw reply.unusable("has no message id");
    }
    List<Item> items = new ArrayList<>();
    List<String> skipped = new ArrayList<>();
    if (envelope.messageType().equalsIgnoreCase(JOB_MESSAGES)) {
      for (JsonNode node : split(text(envelope.body()), skipped)) {
        Fields fields = bind(node, Fields.class);
        Item item = fields == null ? null : item(fields);
        if (item != null) {
          items.add(item);
        } else if (fields == null || fields.messageType() == null) {
          skipped.add("an item that cannot be read");
        } else {
          skipped.add("an unknown or incomplete item " + Text.printable(fields.messageType()));
        }
      }
    } else {
      skipped.add("a message of type " + Text.printable(envelope.messageType()));
    }
    Statistics statistics = bind(envelope.statistics(), Statistics.class);
    return new Message(
        envelope.messageId(),
        Shape.isWhole(statistics) ? statistics : null,
        List.copyOf(items),
        List.copyOf(skipped));
  }

  private static List<JsonNode> split(String body, List<String> skipped) {
    try {
      JsonNode[] nodes = body.isBlank() ? null : Reply.MAPPER.readValue(body, JsonNode[].class);
      return nodes == null ? List.of() : List.of(nodes);
    } catch (JacksonException e) {
      skipped.add("a body that is no JSON array");
      return List.of();
    }
  }

  private static <T> @Nullable T bind(@Nullable JsonNode node, Class<T> type) {
    try {
      return node == null ? null : Reply.MAPPER.treeToValue(node, type);
    } catch (JacksonException e) {
      return null;
    }
  }

  private static @Nullable Item item(Fields fields) {
    Item.Job job = job(fields);
    if (job.assignment().isEmpty()) {
      return null;
    }
    String name = text(fields.runnerName());
    Item.Runner runner = name.isEmpty() ? null : new Item.Runner(fields.runnerId(), name);
    return switch (text(fields.messageType()).toLowerCase(Locale.ROOT)) {
      case "jobavailable" -> job.requestId() > 0 ? new Item.Available(job) : null;
      case "jobassigned" -> new Item.Assigned(job);
      case "jobstarted" -> runner == null ? null : new Item.Started(job, runner);
      case "jobcompleted" ->
          new Item.Completed(job, text(fields.result()).toLowerCase(Locale.ROOT), runner);
      default -> null;
    };
  }

  private static Item.Job job(Fields fields) {
    String owner = text(fields.ownerName());
    String repository = text(fields.repositoryName());
    List<@Nullable String> labels = fields.requestLabels();
    return new Item.Job(
        text(fields.jobId()),
        fields.runnerRequestId(),
        fields.workflowRunId(),
        owner.isEmpty() || repository.isEmpty() ? "" : owner + "/" + repository,
        text(fields.jobDisplayName()),
        text(fields.jobWorkflowRef()),
        labels == null ? List.of() : labels.stream().filter(Objects::nonNull).toList(),
        time(fields.queueTime()),
        time(fields.scaleSetAssignTime()),
        time(fields.runnerAssignTime()),
        time(fields.finishTime()));
  }

  /** .NET writes an unset time as the year 1, with or without a zone. */
  static @Nullable Instant time(@Nullable String said) {
    try {
      Instant time = said == null ? Instant.EPOCH : Instant.parse(said);
      return time.isAfter(Instant.EPOCH) ? time : null;
    } catch (DateTimeParseException e) {
      return null;
    }
  }

  private static String text(@Nullable String said) {
    return requireNonNullElse(said, "");
  }
}
