package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.pool.PoolFiles;
import io.runnel.actuator.yaml.Problems;
import io.runnel.actuator.yaml.YamlFile;
import io.runnel.audit.AuditException;
import io.runnel.audit.history.Archive;
import io.runnel.audit.history.Export;
import io.runnel.audit.replay.Replay;
import io.runnel.audit.simulation.JobsCsv;
import io.runnel.cli.migration.ImportedSet;
import io.runnel.cli.migration.Inputs;
import io.runnel.cli.migration.Installation;
import io.runnel.cli.migration.Needs;
import io.runnel.ingest.FuzzedDelivery;
import io.runnel.scaler.rules.Decider;
import io.runnel.schemas.Durations;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** What Jazzer calls. Each parser may refuse in its own way, and anything else is a finding. */
public final class FuzzTargets {
  private static final Path FILE = Path.of("input");

  private FuzzTargets() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    switch (System.getProperty("runnel.target")) {
      case "body" -> FuzzedDelivery.signed(input);
      case "signature" -> FuzzedDelivery.claimed(new String(input, UTF_8));
      case "duration" -> duration(input);
      case "pools" -> pools(input);
      case "import" -> imported(input);
      case "csv" -> csv(input);
      case "event" -> event(input);
      case "archive" -> verify(Files.write(FILE, input));
      case "block" -> block(input);
      default -> throw new IllegalArgumentException("There is no such target");
    }
  }

  private static void duration(byte[] input) {
    Duration parsed;
    try {
      parsed = Durations.parse(new String(input, UTF_8)).abs();
    } catch (IllegalArgumentException refusal) {
      assertThat(refusal).hasMessageStartingWith("\"");
      return;
    }
    assertThat(Durations.parse(Durations.format(parsed)).toSeconds()).isEqualTo(parsed.toSeconds());
  }

  private static void pools(byte[] input) throws IOException {
    var unused = PoolFiles.read(List.of(Files.write(FILE, input)));
  }

  private static void imported(byte[] input) {
    Problems problems = new Problems();
    Inputs inputs =
        Inputs.read(
            List.of(Path.of("-")),
            new ByteArrayInputStream(input),
            Inputs.HelmFlags.NONE,
            problems,
            new Problems());
    List<Needs> needs = inputs.sets().stream().map(ImportedSet::needs).toList();
    var unused = new Installation(needs, inputs.manifests(), null);
    for (ImportedSet set : problems.isEmpty() ? inputs.sets() : List.<ImportedSet>of()) {
      String printed = YAMLMapper.shared().writeValueAsString(set.manifest().json());
      assertThat(PoolFiles.of(YamlFile.parse("printed", printed, problems)).problems()).isEmpty();
    }
  }

  private static void csv(byte[] input) throws IOException {
    try {
      JobsCsv.read(Files.write(FILE, input), null, work -> {});
    } catch (AuditException refusal) {
      assertThat(refusal).hasMessageContaining(FILE.toString());
    }
  }

  private static void event(byte[] input) {
    Decider decider = new Decider();
    Traffic traffic = new Traffic(1, 1, 1, 1).withActuator();
    for (int offset = 0; offset < 6; offset++) {
      var step = decider.decide(offset, Traffic.CREATED, offset == 3 ? input : traffic.next());
      step.commands().forEach(Wire.COMMAND::encode);
    }
    decider.live().forEach(entry -> Wire.STORED.encode(new Stored(entry)));
  }

  /** Changes to a file rarely get past its checksums, so this puts the input in a sound block. */
  private static void block(byte[] input) throws IOException {
    Path opening = Path.of("opening");
    if (!Files.exists(opening)) {
      var unused = Export.write(new MadeHistory(0), opening, Export.Format.AVRO, done -> {});
      try (var blocks = new DataFileReader<>(opening.toFile(), new GenericDatumReader<>())) {
        blocks.next();
        Files.write(
            opening, Arrays.copyOf(Files.readAllBytes(opening), (int) blocks.previousSync()));
      }
    }
    try (var writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer
          .appendTo(Files.write(FILE, Files.readAllBytes(opening)).toFile())
          .appendEncoded(ByteBuffer.wrap(input));
    }
    verify(FILE);
  }

  private static void verify(Path archive) {
    try {
      var unused =
          Replay.of(new Archive(List.of(archive)), Replay.Options.ALL, done -> {}).verification();
    } catch (AuditException refusal) {
      assertThat(refusal).hasNoCause();
    }
  }
}
