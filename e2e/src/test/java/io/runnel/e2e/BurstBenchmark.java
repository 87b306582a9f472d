package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** 5,000 jobs at once for one adopted HRA, after four times as many for another to warm up. */
class BurstBenchmark {
  private static final int JOBS = 5_000;
  private static final int WARM_UP_BURSTS = 4;

  @RegisterExtension final Testbed bed = new Testbed();
  private final Stage stage = new Stage(bed);
  private final Payloads payloads = new Payloads();
  private final AtomicInteger writes = new AtomicInteger();
  private final AtomicLong rightAt = new AtomicLong();

  @Test
  void burst() throws InterruptedException {
    stage.plane.apply(
        stage.namespace,
        PoolYaml.hra("warm-up", 0, JOBS * WARM_UP_BURSTS) + PoolYaml.hra("burst", 0, JOBS));
    RunnelProcess runnel = stage.allInOne().with("--adopt-hras").start().awaitReady();
    runnel.awaitPools(2);
    stage.watch(
        Stage.ARC,
        "HorizontalRunnerAutoscaler",
        hra -> {
          if (hra.getMetadata().getName().equals("burst")) {
            writes.incrementAndGet();
            if (Integer.valueOf(JOBS)
                .equals(hra.get("spec", "capacityReservations", 0, "replicas"))) {
              rightAt.compareAndSet(0, System.nanoTime());
            }
          }
        });
    stage.watch(
        "v1",
        "Event",
        event -> writes.addAndGet("burst".equals(event.get("involvedObject", "name")) ? 1 : 0));
    Senders senders = bed.own(new Senders(runnel.webhookUrl("cloud"), 64));
    send(senders, "warm-up", JOBS * WARM_UP_BURSTS);
    await()
        .untilAsserted(
            () ->
                assertThat(runnel.admin().pool("warm-up").desired())
                    .isEqualTo(JOBS * WARM_UP_BURSTS));

    writes.set(0);
    double seconds = send(senders, "burst", JOBS);
    await().until(() -> rightAt.get() != 0);
    Thread.sleep(2_000); // For writes that trail behind.

    double late = (rightAt.get() - senders.lastAcceptedAt) / 1e9;
    Figures.judge(
        writes.get() <= 50,
        "a burst of 5,000 jobs in %.1f s: %d writes, Events included (target 50)",
        seconds,
        writes.get());
    Figures.judge(late <= 1, "the right size %.2f s after the last 202 (target 1)", late);
  }

  private double send(Senders senders, String pool, int jobs) throws InterruptedException {
    long first = senders.accepted.get();
    List<byte[]> requests =
        LongStream.rangeClosed(first + 1, first + jobs)
            .mapToObj(job -> payloads.request(job, pool))
            .toList();
    long start = System.nanoTime();
    for (byte[] request : requests) {
      senders.send(request);
    }
    await().until(() -> senders.accepted.get() == first + jobs);
    return (senders.lastAcceptedAt - start) / 1e9;
  }
}
