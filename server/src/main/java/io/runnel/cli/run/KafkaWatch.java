package io.runnel.cli.run;

import io.runnel.schemas.Durations;
import io.runnel.schemas.Finding;
import io.runnel.schemas.log.KafkaProbe;
import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.LogException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows whether Kafka answers, and says once when that changes. Its clients' own retries are not
 * logged.
 */
final class KafkaWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaWatch.class);
  private static final int PATIENCE_MILLIS = 4_000;

  private final KafkaSettings settings;
  private final KafkaProbe probe;
  private final CompletableFuture<String> clusterId = new CompletableFuture<>();
  private volatile @Nullable Instant downSince;

  KafkaWatch(KafkaSettings settings) {
    this.settings = settings;
    try {
      this.probe =
          new KafkaProbe(
              Admin.create(settings.client(Map.of("client.id", "runnel-watch"))),
              admin ->
                  admin
                      .describeCluster(new DescribeClusterOptions().timeoutMs(PATIENCE_MILLIS))
                      .clusterId(),
              this::answered,
              this::failed);
    } catch (KafkaException e) {
      throw unusable(Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  /** Empty until Kafka first answers. Throws {@link CannotRun} if that answer was a refusal. */
  Optional<String> clusterId() {
    try {
      return clusterId.isDone() ? Optional.of(clusterId.join()) : Optional.empty();
    } catch (CompletionException e) {
      throw unusable(Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  Optional<String> obstacle() {
    return downSince == null
        ? Optional.empty()
        : Optional.of("Kafka at " + settings.bootstrapServers() + " does not answer.");
  }

  Finding finding() {
    String fix = "Start the broker, or correct its address and kafka.properties.";
    if (obstacle().isPresent()) {
      return Finding.fault("kafka", obstacle().orElseThrow(), fix);
    }
    try {
      int partitions = Log.open(settings).partitions();
      return Finding.ok(
          "kafka",
          "%s answers. The topics under %s are as they should be (partitions: %d)."
              .formatted(settings.bootstrapServers(), settings.topicPrefix(), partitions));
    } catch (LogException e) {
      return Finding.fault(
          "kafka",
          String.valueOf(e.getMessage()),
          "Mend the topics as said, and start Runnel again.");
    }
  }

  private void answered(String id) {
    Instant since = downSince;
    clusterId.complete(id);
    if (since != null) {
      LOG.info(
          "Kafka at {} answers, after {}.",
          settings.bootstrapServers(),
          Durations.format(Duration.between(since, Instant.now())));
    }
    downSince = null;
  }

  private void failed(Throwable cause) {
    if (!(cause instanceof RetriableException) && clusterId.completeExceptionally(cause)) {
      return;
    }
    if (downSince == null) {
      downSince = Instant.now();
      LOG.warn(
          "Kafka at {} does not answer. {}",
          settings.bootstrapServers(),
          clusterId.isDone()
              ? "Until it does, webhooks get 503 and pools keep their sizes."
              : "Waiting for it. Check the address, and kafka.properties if it needs TLS or SASL.");
    }
  }

  private CannotRun unusable(Throwable cause) {
    return new CannotRun(
        "Kafka at %s cannot be used: %s. Check the address and kafka.properties."
            .formatted(settings.bootstrapServers(), cause.getMessage()),
        cause);
  }

  @Override
  public void close() {
    probe.close();
  }
}
