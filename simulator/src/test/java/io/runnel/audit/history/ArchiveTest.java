package io.runnel.audit.history;

import static io.runnel.audit.Recording.QUIET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.management.ThreadMXBean;
import io.runnel.audit.AuditException;
import io.runnel.audit.Recording;
import io.runnel.audit.Script;
import io.runnel.audit.Stores;
import io.runnel.audit.replay.Replay;
import io.runnel.audit.simulation.Trial;
import io.runnel.schemas.event.JobUpdate;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ArchiveTest {
  private static final Recording LOG = Recording.of(Trial.eventsOf(5), new Stores());
  private static final Raw GARBAGE = new Raw(null, 900, Script.START, new byte[] {1, 2, 3});

  @TempDir Path folder;

  @Test
  void anArchiveGivesBackEachRecordAsItWasStored() {
    Recording log = new Recording(LOG.entries());
    log.entries().add(Entry.stray(0, GARBAGE));
    log.entries().add(new Entry(0, new Raw("cloud", 9000, Script.START, null), List.of(), true));

    assertThat(Recording.entriesOf(new Archive(List.of(export(log, "all.avro")))))
        .usingRecursiveComparison()
        .isEqualTo(log.entries());
  }

  @Test
  void avroAloneReadsItWithTheSchemasThatItCarries() throws IOException {
    List<String> kinds = new ArrayList<>();
    try (var file =
        new DataFileReader<GenericRecord>(
            export(LOG, "all.avro").toFile(), new GenericDatumReader<>())) {
      for (GenericRecord record : file) {
        if (record.hasField("event")) {
          ByteBuffer value = (ByteBuffer) ((GenericRecord) record.get("event")).get("value");
          byte[] header = new byte[10];
          value.duplicate().get(header);
          Schema schema =
              new Schema.Parser()
                  .parse(file.getMetaString("runnel.schema." + HexFormat.of().formatHex(header)));
          GenericRecord event =
              new BinaryMessageDecoder<GenericRecord>(GenericData.get(), schema).decode(value);
          kinds.add(((GenericRecord) event.get("input")).getSchema().getName());
        }
      }
    }
    assertThat(kinds)
        .hasSize(LOG.entries().size())
        .contains("Settings", "ClusterReport", "JobUpdate");
  }

  @Test
  void oneThatIsCutShortAnywhereIsRefusedWithThePlace() throws IOException {
    Path file = export(new Script().recorded(), "small.avro");
    byte[] whole = Files.readAllBytes(file);

    for (int length : placesIn(whole)) {
      Files.write(file, Arrays.copyOf(whole, length));
      assertThat(catchThrowable(() -> new Archive(List.of(file)).end(QUIET)))
          .as("cut at %d of %d", length, whole.length)
          .isInstanceOf(AuditException.class)
          .hasMessageContaining("byte");
    }
  }

  @Test
  void noDamagedByteChangesWhatIsReadUnnoticed() throws IOException {
    Recording log = new Script().recorded();
    Path file = export(log, "small.avro");
    byte[] whole = Files.readAllBytes(file);

    for (int place : placesIn(whole)) {
      byte[] damaged = whole.clone();
      damaged[place] ^= 0x24;
      Files.write(file, damaged);
      try {
        // A compressed block has a few bits that say nothing of its content.
        assertThat(Recording.entriesOf(new Archive(List.of(file))))
            .usingRecursiveComparison()
            .isEqualTo(log.entries());
        assertThat(place).as("damage to the header is refused").isGreaterThan(whole.length - 1000);
      } catch (AuditException e) {
        assertThat(e).hasMessageContaining("small.avro");
      }
    }
  }

  /** Found by fuzzing. It ran out of memory. */
  @Test
  void aHeaderThatClaimsTwoGigabytesIsRefused() throws IOException {
    Path file = export(LOG, "all.avro");
    Files.write(file, HexFormat.of().parseHex("4f626a01" + "02" + "026b" + "eeffffff0f" + "00"));
    long before = allocated();

    assertThatThrownBy(() -> new Archive(List.of(file)))
        .isInstanceOf(AuditException.class)
        .hasMessageContaining("in its header");
    assertThat(allocated() - before).isLessThan(100 << 20);
  }

  private static long allocated() {
    return ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
  }

  @Test
  void bytesAfterTheTrailerAreRefused() throws IOException {
    Path file = export(LOG, "all.avro");
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(whole, whole.length + 1));

    assertThatThrownBy(() -> new Archive(List.of(file)).end(QUIET))
        .hasMessageContaining("goes on after its trailer, at byte " + whole.length);
  }

  @Test
  void partsVerifyInSequenceAndAMissingOneIsNoticed() {
    List<Path> parts = new ArrayList<>();
    List<Position> start = LOG.start();
    int[] cuts = {0, 100, 100, 250, LOG.entries().size()};
    for (int i = 1; i < cuts.length; i++) {
      parts.add(
          export(
              new Recording(start, LOG.entries().subList(cuts[i - 1], cuts[i])),
              "part" + i + ".avro"));
      start = new Archive(List.of(parts.get(i - 1))).end(QUIET);
    }
    Collections.reverse(parts);

    assertThat(Replay.of(new Archive(parts), Replay.Options.ALL, QUIET).verification())
        .isEqualTo(Replay.of(LOG, Replay.Options.ALL, QUIET).verification());
    parts.remove(1);
    assertThatThrownBy(() -> new Archive(parts).end(QUIET))
        .hasMessageContaining("part4.avro does not start where")
        .hasMessageContaining("a part is missing");
  }

  @Test
  void eventsThatAreNotDecidedYetAreLeftForTheNextPart() {
    Recording log = new Recording(LOG.entries().subList(0, 10));
    log.entries().add(new Entry(0, LOG.entries().get(10).event(), List.of(), false));
    Path file = folder.resolve("live.avro");

    assertThat(Export.write(log, file, Export.Format.AVRO, QUIET).undecided()).isEqualTo(1);
    assertThat(new Archive(List.of(file)).end(QUIET).get(0).event()).isEqualTo(10);
  }

  @Test
  void aFailedExportLeavesTheEarlierFileAndNoOther() throws IOException {
    Path file = export(LOG, "all.avro");
    byte[] before = Files.readAllBytes(file);
    History failing =
        new History() {
          @Override
          public List<Position> start() {
            return LOG.start();
          }

          @Override
          public void read(Consumer<Entry> action, DoubleConsumer progress) {
            throw new AuditException("The broker went away.");
          }
        };

    assertThatThrownBy(() -> export(failing, "all.avro")).hasMessage("The broker went away.");
    assertThat(file).hasBinaryContent(before);
    assertThat(folder.toFile().list()).containsExactly("all.avro");
  }

  @Test
  void jsonLinesNameEachKindAndKeepWhatCannotBeRead() throws IOException {
    Recording log = new Script().job(1, "acme/app", JobUpdate.Status.QUEUED, null).recorded();
    log.entries().add(Entry.stray(0, GARBAGE));
    Path file = folder.resolve("log.jsonl");

    Export.write(log, file, Export.Format.JSONL, QUIET);

    List<JsonNode> lines =
        Files.readAllLines(file).stream().map(JsonMapper.shared()::readTree).toList();
    assertThat(lines)
        .map(line -> line.get("topic").asString())
        .containsExactly("events", "decisions", "events", "decisions", "decisions");
    assertThat(lines.get(2).get("time").asString()).isEqualTo("2026-03-02T08:00:00Z");
    assertThat(lines.get(2).at("/event/type").asString()).isEqualTo("JobUpdate");
    assertThat(lines.get(2).at("/event/status").asString()).isEqualTo("queued");
    assertThat(lines.get(3).at("/decision/changes/0/pool").asString()).isEqualTo("local/ci/linux");
    assertThat(lines.get(3).at("/decision/hash").asString()).hasSize(64);
    assertThat(lines.get(4).get("unreadable").asString()).isEqualTo("AQID");
    assertThatThrownBy(() -> new Archive(List.of(file))).hasMessageContaining("not its JSON Lines");
  }

  /** Every byte at both ends, many of the blocks, and a few of the schemas in the header. */
  private static int[] placesIn(byte[] file) {
    return IntStream.range(0, file.length)
        .filter(i -> i < 10 || i > file.length - 100 || i % (i > file.length - 700 ? 7 : 397) == 0)
        .toArray();
  }

  private Path export(History history, String name) {
    Export.write(history, folder.resolve(name), Export.Format.AVRO, QUIET);
    return folder.resolve(name);
  }
}
