package io.runnel.cli.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.scaler.rules.Decider;
import io.runnel.schemas.state.Fleet;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ReplayRoomTest {
  @Test
  void theOverflowCountsOnceWhetherOrNotTheCheckpointListsIt() {
    Fleet empty = new Decider().fleet();
    Fleet fleet =
        empty
            .withOverflow(300)
            .withHead(new Fleet.Head(1_000, Instant.EPOCH, 2, empty.head().hash()));
    var before = new Fleet.Checkpointing(100, Instant.EPOCH, 50, null);
    var begun = new Fleet.Checkpointing(1_000, Instant.EPOCH, 10, "finished/job/1");
    var after = new Fleet.Checkpointing(1_000, Instant.EPOCH, 650, null);

    assertThat(ReplayRoom.records(fleet)).isEqualTo(600);
    assertThat(ReplayRoom.records(fleet.withCheckpoint(before))).isEqualTo(650);
    assertThat(ReplayRoom.records(fleet.withCheckpoint(begun))).isEqualTo(600);
    assertThat(ReplayRoom.records(fleet.withCheckpoint(after))).isEqualTo(650);
  }
}
