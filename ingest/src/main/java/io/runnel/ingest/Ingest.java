package io.runnel.ingest;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.schemas.Finding;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.KafkaProbe;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Topic;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The ingest role: every replica takes webhooks, and one for each fleet pulls, polls, repairs and
 * listens to scale sets.
 */
public final class Ingest implements AutoCloseable {
  /**
   * Where webhooks are taken.
   *
   * @param host "0.0.0.0" for every interface
   * @param port 0 for any free one
   * @param allowUnsigned whether a fleet that has no webhook secret takes deliveries unchecked
   * @param dryRun whether scale sets are left to whoever serves them now
   */
  public record Options(String host, int port, boolean allowUnsigned, boolean dryRun) {
    public Options(String host, int port, boolean allowUnsigned) {
      this(host, port, allowUnsigned, false);
    }
  }

  private final @Nullable WebhookServer webhooks;
  private final @Nullable Ownership ownership;
  private final KafkaProbe probe;

  private Ingest(
      @Nullable WebhookServer webhooks, @Nullable Ownership ownership, KafkaProbe probe) {
    this.webhooks = webhooks;
    this.ownership = ownership;
    this.probe = probe;
  }

  /** Throws an UncheckedIOException, whose message can be shown, if the port cannot be opened. */
  public static Ingest start(
      Options options, List<FleetSources> fleets, Log log, Events events, MeterRegistry meters) {
    // Taken first: no delivery from before this moment can have reached this process.
    Instant started = Instant.now();
    boolean listens =
        options.allowUnsigned() || fleets.stream().anyMatch(FleetSources::hasWebhookSecret);
    WebhookServer webhooks =
        listens ? new WebhookServer(options, fleets, events, meters, Clock.systemUTC()) : null;
    List<FleetSources> asking = fleets.stream().filter(fleet -> fleet.github() != null).toList();
    var manner =
        Listeners.Manner.of(
            requireNonNullElse(System.getenv("HOSTNAME"), "localhost"), options.dryRun());
    NewerRecords newer = new NewerRecords(meters);
    Ownership ownership =
        asking.isEmpty()
            ? null
            : new Ownership(
                log,
                asking,
                newer,
                (fleet, cursors) -> new Inquiries(fleet, cursors, events, meters, started, manner));
    return new Ingest(webhooks, ownership, probe(log, fleets));
  }

  /** Asks whether the fleets' partitions have a leader that answers. */
  private static KafkaProbe probe(Log log, List<FleetSources> fleets) {
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    fleets.forEach(it -> ends.put(log.partition(Topic.EVENTS, it.name()), OffsetSpec.latest()));
    return new KafkaProbe(
        Admin.create(log.settings().client(Map.of())),
        admin -> admin.listOffsets(ends, new ListOffsetsOptions().timeoutMs(3_000)).all(),
        offsets -> {},
        failure -> {});
  }

  /** The webhook port, or -1 if no fleet takes webhooks and so none is open. */
  public int port() {
    return webhooks == null ? -1 : webhooks.port();
  }

  /** Whether the log could take an event a moment ago. */
  public boolean isReady() {
    return probe.isAnswered();
  }

  /** How a fleet's pulling, polling and repair are going in this process. Calls nothing. */
  public List<Finding> findings(String fleet) {
    return ownership == null ? List.of() : ownership.findings(fleet);
  }

  /** Answers the deliveries that are under way. Close this before the events that it writes to. */
  @Override
  public void close() {
    probe.close();
    if (webhooks != null) {
      webhooks.close();
    }
    if (ownership != null) {
      ownership.close();
    }
  }
}
