package io.runnel.actuator.link;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What time does to the protocol. {@link LinkTest} has what the reports say. */
class ProtocolTest {
  private static final Duration TIMEOUT = ofSeconds(30);

  private final Protocol protocol = new Protocol("local", TIMEOUT, new Random(1));
  private ClusterReport snapshot;

  @BeforeEach
  void aSnapshotIsUnderWayAtSecondZero() {
    protocol.open("uid", second(0));
    snapshot = report(0);
  }

  @Test
  void theNextReportWaitsForTheLastAndThenForTheHeartbeat() {
    assertThat(report(60)).isNull();

    protocol.sent(snapshot, true, second(1));

    assertThat(protocol.nextDue()).isEqualTo(second(5));
    assertThat(report(4)).isNull();
    assertThat(report(5).sequence()).isOne();
  }

  @Test
  void anAnswerIsAsOldAsItsReport() {
    answer(Command.Verdict.ACCEPTED, 29);

    assertThat(protocol.isCurrent(second(29))).isTrue();
    assertThat(protocol.isCurrent(second(30))).isFalse();
    assertThat(protocol.isHolding(second(34))).isFalse();
    assertThat(protocol.isHolding(second(35))).isTrue();
  }

  @Test
  void aRefusedClusterTriesAgainAfterAHeartbeat() {
    protocol.sent(snapshot, true, second(0));

    answer(Command.Verdict.REFUSED, 2);

    assertThat(protocol.isRefused()).isTrue();
    assertThat(protocol.nextDue()).isEqualTo(second(7));
  }

  private ClusterReport report(int second) {
    return protocol.report(1, Wire.FORMAT, second(second));
  }

  private void answer(Command.Verdict verdict, int second) {
    var answer = new Command.Answer("local", "uid", snapshot.session(), 0, verdict, TIMEOUT);
    protocol.accept(List.of(answer), second(second));
  }

  private static Instant second(int second) {
    return Instant.ofEpochSecond(second);
  }
}
