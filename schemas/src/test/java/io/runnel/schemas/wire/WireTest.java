package io.runnel.schemas.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.Since;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.Upgrade;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaFormatter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WireTest {
  private static final int LAST_RELEASED_FORMAT = 1;

  private static final Event QUEUED =
      new Event(
          new JobUpdate(
              100_520_616_165L,
              JobUpdate.Status.QUEUED,
              new JobFacts(
                  "build ✓",
                  "CI",
                  null,
                  7,
                  1,
                  "acme/app",
                  false,
                  null,
                  List.of("self-hosted"),
                  Instant.ofEpochSecond(1_700_000_000)),
              null,
              null,
              null,
              null,
              JobUpdate.Source.WEBHOOK,
              "guid",
              Sha256.of(new byte[] {1})));

  private static final PoolId POOL = PoolId.parse("local/ci/linux");
  private static final Command PLAIN =
      new Command(new Command.Scale(POOL, 1, 0, 1, Instant.EPOCH, Reason.DEMAND, ""));
  private static final Command WITH_SUSPECTS =
      new Command(
          new Command.Scale(POOL, 1, 0, 1, Instant.EPOCH, Reason.DEMAND, "", List.of("r1")));

  static List<Wire<?>> wires() {
    return List.of(Wire.EVENT, Wire.COMMAND, Wire.REQUEST, Wire.DECISION, Wire.STORED, Wire.CURSOR);
  }

  @ParameterizedTest
  @MethodSource("wires")
  void eachFormatHasItsSchemaFileAndTheNewestReadsThemAll(Wire<?> wire) throws IOException {
    for (int format = 1; format <= Wire.FORMAT; format++) {
      Schema schema = wire.schema(format);
      Path file =
          Path.of(
              "src/main/resources/io/runnel/schemas/wire",
              schema.getName() + ".v" + format + ".avsc");
      if (format > 1 && schema.equals(wire.schema(format - 1))) {
        assertThat(file).doesNotExist();
        continue;
      }
      if (format > LAST_RELEASED_FORMAT) {
        String today = SchemaFormatter.format("json/pretty", schema) + "\n";
        if (System.getProperty("runnel.regenerate") != null) {
          Files.writeString(file, today);
        }
        assertThat(file)
            .as("A record changed: see docs/formats.md")
            .content(UTF_8)
            .isEqualTo(today);
      }
      Schema filed = new Schema.Parser().parse(file.toFile());
      assertThat(Wire.headerOf(schema))
          .as("A new field or kind needs @Since")
          .isEqualTo(Wire.headerOf(filed));
      assertThat(
              SchemaCompatibility.checkReaderWriterCompatibility(wire.schema(), filed)
                  .getResult()
                  .getIncompatibilities())
          .isEmpty();
    }
  }

  /** Old records name their schema by these, so a released file must never change. */
  @Test
  void eachReleasedSchemaKeepsItsFingerprint() {
    assertThat(
            wires().stream()
                .map(wire -> wire.schema(1))
                .map(
                    schema ->
                        schema.getName() + " " + HexFormat.of().formatHex(Wire.headerOf(schema))))
        .containsExactly(
            "Event c301208e5b76a63e07e7",
            "Command c301090b4ba53c41c301",
            "Request c3010b422100c049b4eb",
            "Decision c3013e0717248408c279",
            "Stored c301038e9addb26567b3",
            "Cursor c301e1e38587f2595e15");
  }

  @Test
  void avrosOwnCodecAgreesByteForByte() throws IOException {
    byte[] ours = Wire.EVENT.encode(QUEUED);
    GenericRecord read =
        new BinaryMessageDecoder<GenericRecord>(GenericData.get(), Wire.EVENT.schema(1))
            .decode(ours);

    assertThat(((GenericRecord) read.get("input")).get("jobId")).isEqualTo(100_520_616_165L);
    assertThat(encode(read)).isEqualTo(ours);
    assertThat(Wire.EVENT.decode(ours)).isEqualTo(QUEUED);
  }

  /** Its first format, Note.v1.avsc, lacks the last two fields. */
  record Note(
      int dropped, String text, @Since(2) @Nullable String author, @Since(2) List<Long> jobs) {}

  @Test
  void readsARecordThatAvroWroteInAnEarlierFormat() throws IOException {
    Schema first = new Schema.Parser().parse(Wire.class.getResourceAsStream("Note.v1.avsc"));
    byte[] old =
        encode(new GenericRecordBuilder(first).set("dropped", 5).set("text", "kept").build());

    assertThat(new Wire<>(Note.class).decode(old)).isEqualTo(new Note(5, "kept", null, List.of()));
  }

  @Test
  void writesTheOldestFormatThatHoldsTheRecord() {
    assertThat(Wire.COMMAND.encode(PLAIN)).startsWith(Wire.headerOf(Wire.COMMAND.schema(1)));
    byte[] newer = Wire.COMMAND.encode(WITH_SUSPECTS);

    assertThat(newer).startsWith(Wire.headerOf(Wire.COMMAND.schema(2)));
    assertThat(Wire.COMMAND.decode(newer)).isEqualTo(WITH_SUSPECTS);
  }

  @Test
  void anOlderReaderGetsTheRecordWithoutTheNewFields() {
    assertThat(Wire.COMMAND.fits(WITH_SUSPECTS, 1)).isFalse();
    assertThat(Wire.COMMAND.encode(WITH_SUSPECTS, 1)).isEqualTo(Wire.COMMAND.encode(PLAIN));
  }

  @Test
  void anOlderReaderIsNeverSentAKindThatItLacks() {
    assertThatThrownBy(() -> Wire.EVENT.encode(new Event(new Upgrade(2)), 1))
        .hasMessage("Format 1 has no such Event.");
  }

  @Test
  void tellsALaterReleasesRecordFromGarbage() {
    byte[] later = Wire.EVENT.encode(QUEUED);
    later[5]++;

    assertThatThrownBy(() -> Wire.EVENT.decode(later))
        .isInstanceOfSatisfying(UnreadableException.class, e -> assertThat(e.isNewer()).isTrue());
    assertThat(Wire.isNewer("this is garbage".getBytes(UTF_8))).isFalse();
    assertThat(Wire.isNewer(Wire.COMMAND.encode(PLAIN))).isFalse();
  }

  @Test
  void refusesARecordCutShortAnywhere() {
    byte[] whole = Wire.EVENT.encode(QUEUED);
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> Wire.EVENT.decode(cut)).isInstanceOf(UnreadableException.class);
    }
  }

  @Test
  void refusesAnotherKindOfRecord() {
    assertThatThrownBy(() -> Wire.COMMAND.decode(Wire.EVENT.encode(QUEUED)))
        .hasMessageContaining("it is another kind of record");
  }

  private static byte[] encode(GenericRecord record) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new BinaryMessageEncoder<GenericRecord>(GenericData.get(), record.getSchema())
        .encode(record, bytes);
    return bytes.toByteArray();
  }
}
