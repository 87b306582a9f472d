package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.pool.PoolFiles;
import io.runnel.audit.AuditException;
import io.runnel.audit.history.Archive;
import io.runnel.audit.history.Export;
import io.runnel.audit.history.History;
import io.runnel.audit.replay.Replay;
import io.runnel.audit.report.Report;
import io.runnel.audit.simulation.JobsCsv;
import io.runnel.cli.hub.FuzzedGuest;
import io.runnel.cli.migration.FuzzedImport;
import io.runnel.github.scalesets.FuzzedQueue;
import io.runnel.ingest.FuzzedDelivery;
import io.runnel.ingest.FuzzedMessage;
import io.runnel.scaler.rules.Decider;
import io.runnel.schemas.Durations;
import io.runnel.schemas.SetId;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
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

/** What Jazzer calls. Each parser may refuse in its own way, and anything else is a finding. */
public final class FuzzTargets {
  private static final Path FILE = Path.of("input");

  private FuzzTargets() {}

  /** The loading of classes must not count against the time of the first input. */
  public static void fuzzerInitialize() throws IOException {
    fuzzerTestOneInput(new byte[0]);
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    switch (System.getProperty("runnel.target")) {
      case "body" -> FuzzedDelivery.signed(input);
      case "signature" -> FuzzedDelivery.claimed(new String(input, UTF_8));
      case "duration" -> duration(input);
      case "pools" -> pools(input);
      case "import" -> FuzzedImport.read(Path.of("-"), input);
      case "values" ->
          FuzzedImport.read(Files.write(Path.of("builders-values.yaml"), input), input);
      case "message" -> message(input);
      case "hub" -> hub(input);
      case "checkpoint" -> checkpoint(input);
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

  private static void message(byte[] input) {
    ClusterReport report = Traffic.servingASet();
    SetId set = report.pools().get(0).spec().set();
    for (byte[] envelope : List.of(input, FuzzedQueue.envelope(new String(input, UTF_8)))) {
      FuzzedQueue.read(envelope)
          .ifPresent(message -> decide(report, FuzzedMessage.event(set, message, Traffic.CREATED)));
    }
  }

  private static void hub(byte[] input) {
    FuzzedGuest.errand(input);
    FuzzedGuest.report(input)
        .ifPresent(
            report -> decide(report, Wire.EVENT.decode(new Traffic(1, 1, 1, 1).next()).input()));
  }

  /** What a parser lets through must fit in the log, and no rule may throw on it, then or later. */
  private static void decide(Event.Input first, Event.Input second) {
    Decider decider = new Decider();
    List<Event.Input> inputs = List.of(new Upgrade(Wire.FORMAT), first, second, new Tick());
    for (int offset = 0; offset < inputs.size(); offset++) {
      byte[] event = Wire.EVENT.encode(new Event(inputs.get(offset)));
      var step = decider.decide(offset, Traffic.CREATED.plusSeconds(20L * offset), event);
      if (!step.failures().isEmpty()) {
        throw step.failures().get(0);
      }
      step.commands().forEach(Wire.COMMAND::encode);
    }
    decider.live().forEach(entry -> Wire.STORED.encode(new Stored(entry)));
  }

  private static void checkpoint(byte[] input) {
    History history = new DamagedCheckpoint(input);
    boolean verified = false;
    try {
      Replay replay = Replay.of(history, Replay.Options.ALL, done -> {});
      verified = replay.verification().verified();
      var unusedStates = replay.states();
      var unusedReport =
          Report.of(history, new Report.Query(Report.By.POOL, null, null, null), done -> {});
    } catch (AuditException refusal) {
      assertThat(refusal).hasNoCause();
    }
    assertThat(verified).isEqualTo(Arrays.equals(input, DamagedCheckpoint.sound()));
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
