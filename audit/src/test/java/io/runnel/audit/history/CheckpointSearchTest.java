package io.runnel.audit.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.Sha256;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two fleets on one partition. "a(" begins a checkpoint of the fleet a, and "a)" ends it. */
class CheckpointSearchTest {
  @ParameterizedTest
  @CsvSource({
    "a( a) b( b), 0",
    "a( b( b) a), 0",
    "a( a) b( b) a( a), 2",
    "a( a) b( b) a(, 0",
    "a( a) b( b) b( a( a) b), 4",
    "a( a) b(, -1",
    "a) b( b), -1"
  })
  void thePlaceIsFollowedByAWholeCheckpointOfEachFleetThatTheNewestNames(String marks, long place) {
    var partition = new TopicPartition("decisions", 0);
    var consumer = new MockConsumer<String, byte[]>("earliest");
    String[] all = marks.split(" ", -1);
    consumer.schedulePollTask(
        () -> {
          for (int offset = 0; offset < all.length; offset++) {
            var record =
                new ConsumerRecord<>(
                    "decisions",
                    0,
                    offset,
                    all[offset].substring(0, 1),
                    Wire.DECISION.encode(
                        new Decision(offset, Instant.EPOCH, 2, List.of(), Sha256.ZERO)));
            record
                .headers()
                .add(
                    all[offset].endsWith("(")
                        ? "runnel.checkpoint.begins"
                        : "runnel.checkpoint.ends",
                    "a,b".getBytes(UTF_8));
            consumer.addRecord(record);
          }
        });

    Optional<Position> found =
        CheckpointSearch.between(
            consumer, partition, 0, all.length, List.of("a"), Duration.ofSeconds(30));

    assertThat(found.map(Position::decision).orElse(-1L)).isEqualTo(place);
  }
}
