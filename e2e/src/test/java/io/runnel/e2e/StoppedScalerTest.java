package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.scaler.FleetView;
import io.runnel.scaler.NotReadyException;
import io.runnel.scaler.Scaler;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.log.EventWriter;
import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A stall stops the topology under whoever is reading it, such as a scrape of the metrics. */
class StoppedScalerTest {
  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  void aViewThatOutlivesItsScalerIsNotReady() {
    Log log = Log.create(KafkaSettings.of(SharedBroker.address(), bed.topicPrefix()));
    FleetView view;
    try (EventWriter events = new EventWriter(log);
        Scaler scaler =
            Scaler.start(
                log,
                events,
                Map.of("cloud", new Settings(Timing.DEFAULTS, false)),
                bed.dir(),
                new SimpleMeterRegistry(),
                failure -> {})) {
      await().until(scaler::isReady);
      view = scaler.view("cloud");
      assertThat(view.pools()).isEmpty();
    }

    assertThatThrownBy(view::pools).isInstanceOf(NotReadyException.class);
  }
}
