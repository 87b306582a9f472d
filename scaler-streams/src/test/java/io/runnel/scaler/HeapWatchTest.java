package io.runnel.scaler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.runnel.schemas.Finding;
import org.apache.kafka.streams.errors.StreamsException;
import org.junit.jupiter.api.Test;

class HeapWatchTest {
  @Test
  void theFleetsShareTheHeapAndTheOneTooManyNamesTheWayOut() {
    HeapWatch heap = new HeapWatch(512L << 20);
    heap.count("moved-away", 400_000);
    heap.forget("moved-away");
    heap.count("cloud", 200_000);
    heap.count("cloud", 300_000);
    heap.count("server", 100_000);

    assertThatThrownBy(() -> heap.count("server", 200_000))
        .satisfies(
            failure -> {
              Finding fault = Stalled.faultOf(new StreamsException(failure)).orElseThrow();
              assertThat(fault.message())
                  .contains("500000 jobs, 200000 of them of the fleet server");
              assertThat(fault.fix()).contains("-Xmx1129m");
            });
  }

  @Test
  void limitsThatTheHeapDoesNotHoldAreAWarning() {
    HeapWatch heap = new HeapWatch(512L << 20);

    assertThat(heap.checkLimits(400_000)).isEmpty();
    assertThat(heap.checkLimits(1_000_000).orElseThrow().fix()).contains("-Xmx2178m");
  }
}
