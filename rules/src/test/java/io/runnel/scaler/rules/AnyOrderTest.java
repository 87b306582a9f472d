package io.runnel.scaler.rules;

import static io.runnel.scaler.rules.Declared.pool;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.state.Job;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Properties over the events of finished jobs, shuffled and repeated from a seed. After each event
 * the scenario also checks that desired is not below running, and that no job is reserved twice.
 */
class AnyOrderTest {
  private static final List<String> POOLS = List.of("small", "large", "east/lasting");
  private static final List<List<String>> LABELS =
      List.of(List.of("self-hosted"), List.of("large"), List.of("ubuntu-latest"));

  static IntStream seeds() {
    return IntStream.range(0, 100);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyPoolEndsAtItsMinimum(int seed) {
    Scenario fleet = play(seed, Scenario::stored).after(ofMinutes(1));

    fleet.expect("small", 1).expect("large", 0).expect("east/lasting", 2);
    assertThat(fleet.stored()).noneMatch(Job.class::isInstance);
    assertThat(fleet.changes).extracting(Change::reason).doesNotContain(Reason.SET_ASIDE);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aScalerThatRestartsAfterEachEventDecidesTheSameBytes(int seed) {
    Scenario steady = play(seed, Scenario::stored);
    Scenario restarted = play(seed, fleet -> fleet.restart(Decider.RULES_VERSION));

    assertThat(restarted.decisions).containsExactlyElementsOf(steady.decisions);
  }

  private static Scenario play(int seed, Consumer<Scenario> betweenEvents) {
    Random random = new Random(seed);
    var fleet =
        new Scenario(
            pool("small").minIdle(1).max(3).scaleDownDelay(ofMinutes(1)),
            pool("large", "large").max(2).perRepository(1),
            pool("east/lasting", "large").persistent().min(2).max(4).scaleDownDelay(ofSeconds(20)));
    if (random.nextBoolean()) {
      fleet.withCredentials();
    }
    List<Runnable> events = new ArrayList<>();
    for (int i = 0; i < 15; i++) {
      String job = "j" + i;
      fleet.describe(
          job, "acme/app" + random.nextInt(2), LABELS.get(random.nextInt(LABELS.size())));
      String pod =
          random.nextInt(5) == 0 ? null : POOLS.get(random.nextInt(POOLS.size())) + "-r" + i;
      String runner = pod == null ? null : pod.substring(pod.indexOf('/') + 1);
      for (Status status :
          List.of(Status.QUEUED, Status.WAITING, Status.IN_PROGRESS, Status.COMPLETED)) {
        boolean started = status == Status.IN_PROGRESS || status == Status.COMPLETED;
        JobUpdate update = fleet.update(job, status, started ? runner : null, Source.WEBHOOK);
        for (int times = random.nextInt(3) + (status == Status.COMPLETED ? 1 : 0);
            times > 0;
            times--) {
          events.add(() -> fleet.send(update));
        }
      }
      if (pod != null) {
        events.add(() -> fleet.ready(pod));
        events.add(() -> fleet.gone(pod));
      }
      events.add(() -> fleet.after(ofSeconds(random.nextInt(90))));
    }
    Collections.shuffle(events, random);
    for (Runnable event : events) {
      event.run();
      betweenEvents.accept(fleet);
    }
    return fleet;
  }
}
