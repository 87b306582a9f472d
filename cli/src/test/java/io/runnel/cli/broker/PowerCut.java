package io.runnel.cli.broker;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import kafka.server.BrokerServer;

/** How far each of a broker's logs was written, and how far synced, at one instant. */
public record PowerCut(List<Tail> tails) {
  /** A batch starts with its offset, and the length of the rest. */
  private static final int BATCH_HEADER = Long.BYTES + Integer.BYTES;

  record Tail(String topic, Path folder, long written, long synced) {}

  public static PowerCut of(EmbeddedBroker broker) {
    BrokerServer server = broker.server();
    // Two readings that agree, with no append under way in between, are of one instant.
    return await()
        .atMost(Duration.ofSeconds(60))
        .until(() -> read(server), cut -> cut.equals(afterAPause(server)));
  }

  public List<String> topicsWithAnUnsyncedTail() {
    return tails.stream().filter(tail -> tail.synced() < tail.written()).map(Tail::topic).toList();
  }

  /** Once the broker has closed. The other topics are lucky, and keep all that was written. */
  public void leaveOnlyWhatWasSynced(Predicate<String> topics) throws IOException {
    for (Tail tail : tails) {
      Files.deleteIfExists(tail.folder().resolveSibling(".kafka_cleanshutdown"));
      Files.deleteIfExists(tail.folder().resolveSibling("recovery-point-offset-checkpoint"));
      Files.deleteIfExists(tail.folder().resolveSibling("replication-offset-checkpoint"));
      try (Stream<Path> files = Files.list(tail.folder())) {
        for (Path file : files.toList()) {
          if (file.toString().endsWith(".log")) {
            cut(file, topics.test(tail.topic()) ? tail.synced() : tail.written());
          } else if (file.toString().matches(".*(index|snapshot)")) {
            Files.delete(file);
          }
        }
      }
    }
  }

  private static void cut(Path segment, long end) throws IOException {
    byte[] bytes = Files.readAllBytes(segment);
    ByteBuffer batches = ByteBuffer.wrap(bytes);
    int kept = 0;
    while (kept < bytes.length && batches.getLong(kept) < end) {
      kept += BATCH_HEADER + batches.getInt(kept + Long.BYTES);
    }
    Files.write(segment, Arrays.copyOf(bytes, kept));
  }

  private static PowerCut afterAPause(BrokerServer server) {
    await().pollDelay(Duration.ofMillis(300)).until(() -> true);
    return read(server);
  }

  private static PowerCut read(BrokerServer server) {
    return new PowerCut(
        server.logManager().allLogs().stream()
            .map(
                log ->
                    new Tail(
                        log.topicPartition().topic(),
                        log.dir().toPath(),
                        log.logEndOffset(),
                        log.recoveryPoint()))
            .sorted(Comparator.comparing(Tail::folder))
            .toList());
  }
}
