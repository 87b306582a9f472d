package io.runnel.scaler;

import static java.time.Duration.ofSeconds;

import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Replies;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.KafkaStreams;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Aborts the transaction that a dead scaler left open. Until it ends, no reader sees the commands
 * of its successor, and a broker by itself would take up to 20 seconds.
 */
final class Takeover {
  private static final Logger LOG = LoggerFactory.getLogger(Takeover.class);

  /** A live scaler commits within a second. Were it merely slow, it would redo the work. */
  private static final Duration ABANDONED_AFTER = ofSeconds(5);

  private static final Duration ARMED_FOR = ofSeconds(8);

  private final Pattern scalers;
  private final Admin admin;
  private final KafkaStreams streams;
  private volatile long armedUntil = System.nanoTime();

  Takeover(Log log, Admin admin, KafkaStreams streams) {
    this.scalers =
        Pattern.compile(Pattern.quote(log.settings().group("scaler")) + "-[0-9a-f-]{36}-\\d+");
    this.admin = admin;
    this.streams = streams;
  }

  /** After each rebalance. */
  void arm() {
    armedUntil = System.nanoTime() + ARMED_FOR.toNanos();
  }

  void abortAbandoned() {
    if (System.nanoTime() > armedUntil) {
      return;
    }
    try {
      var open =
          new ListTransactionsOptions()
              .filterStates(List.of(TransactionState.ONGOING))
              .filterOnDuration(ABANDONED_AFTER.toMillis())
              .timeoutMs(1_000);
      List<String> abandoned =
          Replies.await(admin.listTransactions(open).all()).stream()
              .map(TransactionListing::transactionalId)
              .filter(scalers.asMatchPredicate())
              .filter(id -> !isOwn(id))
              .toList();
      if (!abandoned.isEmpty()) {
        Replies.await(admin.fenceProducers(abandoned).all());
        LOG.info("Aborted the open transaction of a scaler that has gone");
      }
    } catch (KafkaException e) {
      LOG.debug("Open transactions are left to the broker's time-out", e);
    }
  }

  /** A restarted scaler has its old id, and aborts its old transaction by starting. */
  private boolean isOwn(String transactionalId) {
    return streams.metadataForLocalThreads().stream()
        .anyMatch(
            thread -> thread.threadName().replace("-StreamThread-", "-").equals(transactionalId));
  }
}
