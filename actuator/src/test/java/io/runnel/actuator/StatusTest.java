package io.runnel.actuator;

import static io.runnel.actuator.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.actuator.work.Loop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusTest {
  @AutoClose private final Rig rig = new Rig();
  @AutoClose private final Threads threads = new Threads();

  @Test
  void aWriteThatFailsWakesThePoolForAnotherTry(@TempDir Path folder) throws IOException {
    String neverApplied =
        """
        apiVersion: runnel.io/v1alpha1
        kind: RunnerPool
        metadata: {name: linux, namespace: %s}
        spec: {organization: acme, maxRunners: 5, template: {}}
        """
            .formatted(rig.namespace);
    Path file = Files.writeString(folder.resolve("pool.yaml"), neverApplied);
    Declaration pool = PoolFiles.read(List.of(file)).pools().get(0);
    AtomicInteger passes = new AtomicInteger();
    Loop loop = new Loop(threads.pools(), passes::incrementAndGet);

    new Status(rig.admin, null, loop, true)
        .show(Summary.refused(pool), Status.Readiness.READY, false, Instant.now());

    eventually(() -> assertThat(passes).hasValue(1));
  }
}
