package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.audit.history.Archive;
import io.runnel.audit.history.Export;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code replay --verify} beside only decoding the archive, each in a JVM with a 512 MB heap. */
class VerifyBenchmark {
  private static final int EVENTS = Integer.getInteger("runnel.events", 3_000_000);

  /** The baseline: decodes each event and each decision. */
  public static void main(String[] args) {
    AtomicLong decoded = new AtomicLong();
    new Archive(List.of(Path.of(args[0])))
        .read(
            entry -> {
              entry.event().asEvent().ifPresent(event -> decoded.incrementAndGet());
              entry.decisions().forEach(raw -> raw.asDecision().ifPresent(decision -> {}));
            },
            done -> {});
    System.out.print(decoded);
  }

  @Test
  void verify(@TempDir Path scratch) throws IOException {
    Path archive = scratch.resolve("archive.avro");
    var unused = Export.write(new MadeHistory(EVENTS), archive, Export.Format.AVRO, done -> {});

    long start = System.nanoTime();
    assertThat(Program.java().output(VerifyBenchmark.class.getName(), archive))
        .isEqualTo(Integer.toString(EVENTS));
    double decode = EVENTS / Figures.secondsSince(start);

    start = System.nanoTime();
    assertThat(Program.runnelAsShipped().output("replay", "--verify", "--from", archive))
        .contains("Offsets 0 to " + (EVENTS - 1), "Verified.");
    double verify = EVENTS / Figures.secondsSince(start);

    Figures.print(
        "decoding %,d events in %,d MB: %,.0f a second", EVENTS, Files.size(archive) >> 20, decode);
    Figures.judge(
        verify >= decode / 3,
        "replay --verify: %,.0f a second, %.0f%% (target 33%%)",
        verify,
        100 * verify / decode);
  }
}
