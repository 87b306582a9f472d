package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumingThat;

import io.runnel.audit.history.Archive;
import io.runnel.audit.history.Entry;
import io.runnel.audit.history.Export;
import io.runnel.audit.history.History;
import io.runnel.audit.history.LogHistory;
import io.runnel.audit.history.Position;
import io.runnel.audit.history.Raw;
import io.runnel.audit.replay.Replay;
import io.runnel.audit.replay.Verification;
import io.runnel.audit.report.CostCenter;
import io.runnel.audit.report.Report;
import io.runnel.audit.retention.ArchiveFolder;
import io.runnel.audit.retention.Retention;
import io.runnel.audit.retention.Trim;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Scope;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.log.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Fourteen months on a real broker, archived monthly, kept there for a month and in the archive for
 * thirteen. Each has three jobs, of which the last runs on into the next month and the next part.
 */
class FourteenMonthsTest {
  private static final YearMonth FIRST = YearMonth.of(2024, 1);
  private static final int MONTHS = 14;
  private static final int DEARER_FROM = 7;
  private static final PoolId POOL = new PoolId("local", "ci", "linux");
  private static final Report.Billing BILLING =
      new Report.Billing(
          List.of(
              new CostCenter("payments", List.of("acme/pay*")),
              new CostCenter("others", List.of("acme"))),
          true,
          false);

  @TempDir static Path dir;
  private static SimulatedLog fleet;
  private static Log log;
  private static ArchiveFolder folder;

  /** A copy of each part, taken before any expired. */
  private static final List<Path> PARTS = new ArrayList<>();

  private static long session;
  private static long sequence;
  private static long job;

  @BeforeAll
  static void live() throws IOException {
    fleet = new SimulatedLog(SharedBroker.address(), day(0, 1), "months-" + UUID.randomUUID());
    log = fleet.copies.get(0);
    folder =
        new ArchiveFolder(
            new Retention.Archiving(dir.resolve("archive"), ofDays(31), ofDays(380)), "runnel");
    for (int month = 0; month < MONTHS; month++) {
      for (int day : List.of(10, 20)) {
        start(day(month, day), day == 10 ? "acme/payroll" : "acme/web", month);
        pass(10);
        finish(day == 10 ? "acme/payroll" : "acme/web");
      }
      start(day(month + 1, 1).minus(ofMinutes(10)), "acme/pay", month);
      pass(15);
      if (month == 4) {
        meetAFullDisk();
      }
      Path part = closeTheMonth();
      PARTS.add(Files.copy(part, dir.resolve(part.getFileName())));
      trim(fleet.now().minus(ofDays(30)));
      pass(15);
      finish("acme/pay");
    }
    fleet.checkpoint();
  }

  @AfterAll
  static void close() {
    fleet.close();
  }

  @Test
  void thirteenPartsAreKeptAndKafkaHoldsOnlyTheLastWeeks() {
    assertThat(folder.parts())
        .map(ArchiveFolder.Part::number)
        .isEqualTo(IntStream.rangeClosed(2, MONTHS).boxed().toList());
    assertThat(dir.resolve("archive").toFile().list()).as("with the lock").hasSize(MONTHS);

    List<Instant> times = new ArrayList<>();
    LogHistory.of(log).read(entry -> times.add(entry.event().time()), share -> {});
    assertThat(times.get(0)).isBetween(day(MONTHS - 2, 1), day(MONTHS - 1, 1));
    assertThat(verify(LogHistory.of(log), head(MONTHS - 1)).faults()).isEmpty();
  }

  @Test
  void eachPartVerifiesAloneFromTheHeadBeforeItAndAllDoInSequence() {
    for (int i = 1; i < MONTHS; i++) {
      Verification alone = verify(part(i), head(i - 1));
      assertThat(alone.faults()).isEmpty();
      assertThat(alone.fleets().get(0).opening()).isEqualTo(head(i - 1));
      assertThat(alone.fleets().get(0).stretches())
          .singleElement()
          .matches(Verification.Stretch::decidedAgain);
    }
    Verification kept =
        verify(new Archive(List.of(dir.resolve("archive"))), head(0), head(MONTHS - 1));
    assertThat(kept.faults()).isEmpty();
    assertThat(verify(part(7), head(5)).verified()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"event", "decision", "opening state", "opening of another month"})
  void anAlteredPartIsCaughtAloneAndInSequence(String what) {
    List<Entry> opening = new ArrayList<>();
    List<Entry> entries = new ArrayList<>();
    part(what.equals("opening of another month") ? 4 : 6).readOpening(opening::add);
    part(6).read(entries::add, share -> {});
    switch (what) {
      case "event" ->
          entries.replaceAll(
              it ->
                  new Entry(0, altered(it.event(), "acme/web", "acme/wet"), it.decisions(), true));
      case "decision" -> entries.replaceAll(it -> withAlteredDecisions(it, "acme/web", "acme/wet"));
      case "opening state" ->
          opening.replaceAll(it -> withAlteredDecisions(it, "acme/pay", "acme/web"));
      default -> {}
    }
    Path forged = dir.resolve(what + ".avro");
    var unused =
        Export.write(
            new Forged(part(6).start(), opening, entries), forged, Export.Format.AVRO, share -> {});
    List<Path> sequence = new ArrayList<>(PARTS);
    sequence.set(6, forged);

    assertThat(verify(new Archive(List.of(forged))).verified()).isFalse();
    assertThat(verify(new Archive(sequence)).verified()).isFalse();
  }

  @Test
  void aJobThatIsPlantedBeforeAnOpeningIsNotBilled() {
    List<Entry> opening = new ArrayList<>();
    List<Entry> entries = new ArrayList<>();
    part(2)
        .read(
            entry -> {
              if (opening.isEmpty()
                  && entry.event().asEvent().orElse(null) instanceof JobUpdate update
                  && update.status() == JobUpdate.Status.IN_PROGRESS) {
                opening.add(entry);
              }
            },
            share -> {});
    assertThat(opening).hasSize(1);
    part(6).readOpening(opening::add);
    part(6).read(entries::add, share -> {});

    assertThat(report(new Forged(part(6).start(), opening, entries)).total())
        .isEqualTo(report(part(6)).total());
  }

  @Test
  void theArchiveOfAnotherLogLetsNothingGo() throws IOException {
    List<Entry> entries = new ArrayList<>();
    part(MONTHS - 1)
        .read(
            entry ->
                entries.add(
                    new Entry(
                        0,
                        new Raw(
                            entry.event().key(),
                            entry.event().offset(),
                            entry.event().time().plusMillis(1),
                            entry.event().value()),
                        entry.decisions(),
                        true)),
            share -> {});
    Path other = Files.createDirectory(dir.resolve("other"));
    var unused =
        Export.write(
            new Forged(part(MONTHS - 1).start(), List.of(), entries),
            other.resolve(PARTS.get(MONTHS - 1).getFileName()),
            Export.Format.AVRO,
            share -> {});
    var theirs = new ArchiveFolder(new Retention.Archiving(other, ofDays(31), null), "runnel");

    assertThatThrownBy(
            () ->
                new Trim(log, fleet.admin(), List.of(SimulatedLog.FLEET), theirs)
                    .before(Instant.MAX))
        .hasMessageContaining("is not of this log, so nothing is trimmed");
  }

  @Test
  void aMissingMiddlePartIsCaught() {
    List<Path> gapped = new ArrayList<>(PARTS);
    gapped.remove(6);

    assertThatThrownBy(() -> verify(new Archive(gapped)))
        .hasMessageContaining(PARTS.get(7) + " does not start where " + PARTS.get(5) + " ends");
  }

  @Test
  void theCostsOfTheMonthsAndOfThePartsEachAddUpToTheWhole() {
    Report whole = report(new Archive(PARTS));

    for (int month = 0; month < MONTHS; month++) {
      String name = FIRST.plusMonths(month).toString();
      // The last job of the month before ran for 20 minutes of this one.
      double carried = month == 0 ? 0 : 20;
      assertThat(whole.rows())
          .filteredOn(row -> row.month().equals(name))
          .extracting(
              Report.Row::name, Report.Row::jobs, Report.Row::busyMinutes, Report.Row::idleMinutes)
          .containsExactly(
              tuple("payments", 2L, 20 + carried, 0.0),
              tuple("others", 1L, 10.0, 0.0),
              tuple("(idle runners)", 0L, 0.0, 3.0));
      assertThat(
              whole.rows().stream()
                  .filter(row -> row.month().equals(name))
                  .mapToDouble(Report.Row::cost)
                  .sum())
          .isCloseTo((33 * price(month) + carried * price(month - 1)) / 60, within(1e-6));
    }
    List<Report> parts = IntStream.range(0, MONTHS).mapToObj(i -> report(part(i))).toList();
    assertThat(parts).allMatch(report -> report.unpriced().isEmpty());
    assertThat(parts.stream().mapToLong(report -> report.total().jobs()).sum())
        .isEqualTo(3 * MONTHS);
    assertThat(parts.stream().mapToDouble(report -> report.total().cost()).sum())
        .isCloseTo(whole.total().cost(), within(1e-6));
    assertThat(whole.rows().stream().mapToDouble(Report.Row::cost).sum())
        .isCloseTo(whole.total().cost(), within(1e-6));
    assertThat(report(LogHistory.of(log)).unpriced()).isEmpty();
  }

  @Test
  void aLaterPartAloneAnswersReplayExplainAndSimulate() {
    var noon = new Replay.Options(null, day(6, 20).plus(ofMinutes(5)), Set.of());
    List<Replay.State> states = Replay.of(new Archive(PARTS), noon, share -> {}).states();
    assertThat(states.get(0).jobs())
        .singleElement()
        .matches(it -> it.facts().repository().equals("acme/web"));
    assertThat(Replay.fromNearestCheckpoint(part(6), noon, share -> {}).states()).isEqualTo(states);
    assertThat(Replay.fromNearestCheckpoint(new Archive(PARTS), noon, share -> {}).states())
        .isEqualTo(states);

    // Job 18 was running when the part opened.
    assertThat(Program.runnel().output("explain", 18, "--from", PARTS.get(6)))
        .contains("has completed", "acme/pay", "in an earlier part", "sha256:0123");
    assertThat(Program.runnel().output("explain", 18, "--from", dir.resolve("archive")))
        .contains("has completed", "A runner is reserved")
        .doesNotContain("in an earlier part");
    assertThat(
            Program.runnel()
                .output(
                    "simulate",
                    "--pools",
                    "docs/simulation/tight.yaml",
                    "--autoscalers",
                    "runnel",
                    "--from",
                    PARTS.get(6)))
        .containsPattern("Jobs +4\\b");
  }

  /** The part cannot be written, so no age lets an event leave Kafka that it would have held. */
  private static void meetAFullDisk() throws IOException {
    assumingThat(
        Files.exists(Path.of("/dev/full")),
        () -> {
          Path link =
              Files.createSymbolicLink(
                  dir.resolve("archive/runnel-000005-20240601T000500Z.avro.unverified"),
                  Path.of("/dev/full"));
          assertThatThrownBy(FourteenMonthsTest::closeTheMonth)
              .hasMessageContaining("cannot be written");
          trim(Instant.MAX);
          assertThat(folder.parts()).hasSize(4);
          assertThat(LogHistory.of(log).start().get(0).event())
              .isLessThan(folder.end().orElseThrow().get(0).event());
          Files.delete(link);
        });
  }

  private static Path closeTheMonth() {
    fleet.checkpoint();
    return folder
        .close(
            fleet.now(),
            end -> end.map(LogHistory.of(log)::after).orElseGet(() -> LogHistory.of(log)))
        .orElseThrow()
        .file();
  }

  private static void trim(Instant before) {
    new Trim(log, fleet.admin(), List.of(SimulatedLog.FLEET), folder).before(before);
  }

  /** The job's pod waits two minutes for a node, and stands idle for one. */
  private static void start(Instant at, String repository, int month) {
    fleet.advanceTo(at.minus(ofMinutes(3)));
    session++;
    sequence = 0;
    job++;
    report(List.of(new ClusterReport.PoolReport(POOL, spec(price(month)), 0, null)), List.of());
    say(repository, JobUpdate.Status.QUEUED);
    pod(RunnerPhase.STARTING, null);
    pass(2);
    pod(RunnerPhase.READY, "node-1");
    pass(1);
    say(repository, JobUpdate.Status.IN_PROGRESS);
  }

  private static void finish(String repository) {
    say(repository, JobUpdate.Status.COMPLETED);
    pod(RunnerPhase.GONE, "node-1");
  }

  private static void pass(int minutes) {
    for (int beat = 0; beat < 3 * minutes; beat++) {
      fleet.advanceTo(fleet.now().plusSeconds(20));
      report(List.of(), List.of());
    }
  }

  private static void say(String repository, JobUpdate.Status status) {
    var facts =
        new JobFacts(
            "build",
            "CI",
            "main",
            job,
            1,
            repository,
            false,
            null,
            List.of("self-hosted"),
            fleet.now());
    String runner = status == JobUpdate.Status.QUEUED ? null : "linux-" + job;
    fleet.append(
        new JobUpdate(
            job,
            status,
            facts,
            runner,
            null,
            null,
            null,
            JobUpdate.Source.WEBHOOK,
            "delivery-" + fleet.events(),
            null));
  }

  private static void pod(RunnerPhase phase, String node) {
    String name = "linux-" + job;
    var pod = new Pod(name, "uid-" + job, node, "runner:2", node == null ? null : "sha256:0123");
    report(List.of(), List.of(new ClusterReport.RunnerReport(POOL, name, phase, pod, null)));
  }

  private static void report(
      List<ClusterReport.PoolReport> pools, List<ClusterReport.RunnerReport> runners) {
    fleet.append(
        new ClusterReport(
            "local",
            "uid",
            session,
            sequence,
            sequence++ == 0,
            pools,
            runners,
            List.of(),
            List.of()));
  }

  private static Report report(History history) {
    return Report.of(
        history, new Report.Query(Report.By.COST_CENTER, null, null, null), BILLING, share -> {});
  }

  private static PoolSpec spec(double price) {
    return new PoolSpec(
        "template",
        new Scope(Scope.Kind.ORGANIZATION, "acme"),
        null,
        List.of(),
        List.of("self-hosted"),
        new PoolSpec.Runners(true, "linux-", "[0-9]+"),
        new PoolSpec.Limits(0, 5, 0, null),
        List.of(),
        0,
        1,
        Duration.ZERO,
        null,
        false,
        price);
  }

  private static double price(int month) {
    return month < DEARER_FROM ? 0.6 : 1.2;
  }

  private static Instant day(int month, int day) {
    return FIRST.plusMonths(month).atDay(day).atStartOfDay().toInstant(ZoneOffset.UTC);
  }

  private static Archive part(int index) {
    return new Archive(List.of(PARTS.get(index)));
  }

  private static String head(int part) {
    return verify(part(part)).fleets().get(0).head();
  }

  private static Verification verify(History history, String... anchors) {
    Set<Sha256> heads =
        Stream.of(anchors)
            .map(hex -> new Sha256(HexFormat.of().parseHex(hex)))
            .collect(Collectors.toSet());
    return Replay.of(history, new Replay.Options(null, null, heads), share -> {}).verification();
  }

  private static Entry withAlteredDecisions(Entry entry, String from, String to) {
    return new Entry(
        0,
        entry.event(),
        entry.decisions().stream().map(raw -> altered(raw, from, to)).toList(),
        true);
  }

  private static Raw altered(Raw raw, String from, String to) {
    byte[] value = new String(raw.value(), ISO_8859_1).replace(from, to).getBytes(ISO_8859_1);
    return new Raw(raw.key(), raw.offset(), raw.time(), value);
  }

  private record Forged(List<Position> start, List<Entry> opening, List<Entry> entries)
      implements History {
    @Override
    public void readOpening(Consumer<Entry> action) {
      opening.forEach(action);
    }

    @Override
    public void read(Consumer<Entry> action, DoubleConsumer progress) {
      entries.forEach(action);
    }
  }
}
