package io.runnel.audit.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.Sha256;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecisionQueueTest {
  private static final int EVENTS = 10;

  @ParameterizedTest
  @CsvSource({"0 999 1 2 3, 1", "0 8 1 2 8 9, 1", "0 8 1, 1", "0 4 2 5 6, 2", "0 1 2 999, 3"})
  void aStrayHidesNoOtherDecision(String eventsNamed, long stray) {
    Deque<Raw> records = new ArrayDeque<>();
    for (String event : eventsNamed.split(" ", -1)) {
      var decision = new Decision(Long.parseLong(event), Instant.EPOCH, 1, List.of(), Sha256.ZERO);
      records.add(new Raw("cloud", records.size(), Instant.EPOCH, Wire.DECISION.encode(decision)));
    }
    int written = records.size();
    var queue = new DecisionQueue(records::poll, EVENTS);
    List<Raw> paired = new ArrayList<>();
    List<Raw> strays = new ArrayList<>();

    for (int event = 0; event < EVENTS; event++) {
      paired.addAll(queue.takeUpTo(event, strays::add));
    }

    assertThat(strays).map(Raw::offset).containsExactly(stray);
    assertThat(paired).hasSize(written - 1);
  }
}
