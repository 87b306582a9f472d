package io.runnel.actuator.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.junit.jupiter.api.Test;

class InboxTest {
  private static final PoolId POOL = PoolId.parse("local/ci/linux");
  private static final Command.Scale SCALE =
      new Command.Scale(POOL, 2, 0, 2, Instant.EPOCH, Reason.DEMAND, "");
  private static final Command.Answer ANSWER =
      new Command.Answer("local", "uid", 1, 1, Command.Verdict.ACCEPTED, Duration.ZERO);

  private final Inbox inbox = new Inbox("local", Set.of("cloud", "server"));

  @Test
  void theRecordsOfOtherFleetsAndClustersAreIgnored() {
    assertThat(commit("cloud", SCALE).orders()).containsExactly(SCALE);
    assertThat(commit("labs", SCALE)).isNull();
    assertThat(inbox.read("cloud/local2/ci/linux", bytes(SCALE), "1", false)).isNull();
  }

  @Test
  void aNewerFormatKeepsAnswersFromItsFleetUntilItsKeyIsReadable() {
    byte[] newer = bytes(SCALE);
    newer[2]++;

    assertThat(inbox.read("cloud/" + POOL, newer, "1", false).newer()).isTrue();
    assertThat(commit("cloud", ANSWER).orders()).isEmpty();
    assertThat(commit("server", ANSWER).orders()).containsExactly(ANSWER);

    commit("cloud", SCALE);
    assertThat(commit("cloud", ANSWER).orders()).containsExactly(ANSWER);
  }

  @Test
  void garbageWithdrawsTheSizeUnderItsKeyOnceItIsCommitted() {
    byte[] garbage = "garbage".getBytes(UTF_8);

    assertThat(inbox.read("cloud/" + POOL, garbage, "1", true)).isNull();
    Inbox.Reading read = inbox.read("cloud/" + POOL, garbage, "1", false);

    assertThat(read.orders()).containsExactly(new Command.Retire(POOL));
    assertThat(read.garbage()).startsWith("Not a readable Command");
  }

  private Inbox.Reading commit(String fleet, Command.Order order) {
    return inbox.read(fleet + "/" + order.key(), bytes(order), "1", false);
  }

  private static byte[] bytes(Command.Order order) {
    return Wire.COMMAND.encode(new Command(order));
  }
}
