package io.runnel.audit.simulation;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.runnel.audit.AuditException;
import io.runnel.audit.simulation.JobsCsv.DateOrder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobsCsvTest {
  private static final String HEADING = "queued_at,duration_seconds,repository,labels\n";
  private static final Work JOB =
      new Work(
          Instant.parse("2026-03-04T17:25:47Z"),
          ofSeconds(2581),
          "acme/app",
          List.of("self-hosted", "linux"));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        HEADING + "2026-03-04T17:25:47Z,2581,acme/app,self-hosted linux",
        HEADING + "2026-03-04 18:25:47+01:00,\"2,581\",acme/app,\"self-hosted, linux\"\n\n,,,\n",
        HEADING + "2026/03/04 5:25:47 PM,0:43:01, acme/app ,\"[self-hosted, linux]\",,",
        HEADING + "46085.7262384259,43m1s,acme/app,self-hosted linux",
        "\uFEFFsep=;\r\nOur \"jobs\r\n\r\nName;Labels;Repository; Duration seconds;Queued At\r\n\"a;\nb\";self-hosted linux;acme/app;2.581,0;04.03.2026 17:25:47\r\n",
        "queued_at\tduration_seconds\trepository\tlabels\r1772645147\t2\u00a0581\tacme/app\tself-hosted linux\r"
      })
  void readsAJobHoweverItWasSaved(String table) throws IOException {
    assertThat(read(table.getBytes(UTF_8), null)).containsExactly(JOB);
    assertThat(read(("\uFEFF" + table).getBytes(UTF_16LE), null)).containsExactly(JOB);
  }

  @Test
  void theOrderOfDayAndMonthIsNeverGuessed() throws IOException {
    byte[] table = (HEADING + "3/4/2026 17:25:47,2581,acme/app,self-hosted linux").getBytes(UTF_8);

    assertThatThrownBy(() -> read(table, null))
        .hasMessageContaining("jobs.csv:2: queued_at is \"3/4/2026 17:25:47\"")
        .hasMessageContaining("--date-order");
    assertThat(read(table, DateOrder.MDY)).containsExactly(JOB);
    assertThat(read(table, DateOrder.DMY).get(0).queuedAt()).isEqualTo("2026-04-03T17:25:47Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '\'',
      value = {
        "2026-02-30 10:00,5,acme/app,x | jobs.csv:3: queued_at is \"2026-02-30 10:00\". There is no such time.",
        "2026-03-04,5,acme/app,x | Write a date and a time",
        "2026-03-04 10:00,-5,acme/app,x | duration_seconds is \"-5\"",
        "2026-03-04 10:00,2581000,acme/app,x | Is this in seconds?",
        "2026-03-04 10:00,5,app,x | Write owner/name",
        "2026-03-04 10:00,5,acme/app,x,y | The row has 5 cells, and the heading 4",
        "2026-03-04 10:00,5,acme/app,\"x | jobs.csv:3: A quote is not closed"
      })
  void aBadRowIsRefusedWithItsLine(String row, String complaint) {
    assertThatThrownBy(() -> read((HEADING + "\n" + row).getBytes(UTF_8), null))
        .isInstanceOf(AuditException.class)
        .hasMessageContaining(complaint);
  }

  @Test
  void aMissingColumnIsNamed() {
    assertThatThrownBy(() -> read("queued_at;seconds;repository;labels".getBytes(UTF_8), null))
        .hasMessageContaining("has no column duration_seconds.");
  }

  private List<Work> read(byte[] table, DateOrder order) throws IOException {
    List<Work> jobs = new ArrayList<>();
    JobsCsv.read(Files.write(folder.resolve("jobs.csv"), table), order, jobs::add);
    return jobs;
  }
}
