package io.runnel.scaler;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
        .hasMessageContainingAll("500000 jobs, 200000 of them of the fleet server", "-Xmx1129m");
  }
}
