package io.runnel.audit;

import static io.runnel.audit.Recording.QUIET;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.runnel.audit.history.Archive;
import io.runnel.audit.history.Export;
import io.runnel.audit.history.Raw;
import io.runnel.audit.replay.Replay;
import io.runnel.audit.replay.Verification;
import io.runnel.audit.report.Report;
import io.runnel.scaler.rules.Decider;
import io.runnel.scaler.rules.FinishedJobs;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerGroup;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.Timing;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.ClusterReport.RunnerAction;
import io.runnel.schemas.event.Drain;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.GroupsListed;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.event.ListenerStarted;
import io.runnel.schemas.event.Rejections;
import io.runnel.schemas.event.RerunAnswer;
import io.runnel.schemas.event.SetMessage;
import io.runnel.schemas.event.SetSession;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.state.Cursor;
import io.runnel.schemas.state.OverflowLine;
import io.runnel.schemas.state.Rerun;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every release must open what each earlier one stored. A release has a folder of fixtures, which
 * -Drunnel.regenerate rewrites until its SHA256SUMS seals it. See docs/releases.md.
 */
class FixturesTest {
  private static final Path FIXTURES =
      Path.of(System.getProperty("runnel.root"), "audit/src/test/resources/fixtures");
  private static final String UNRELEASED = System.getProperty("runnel.version");
  private static final String SEAL = "SHA256SUMS";
  private static final Map<String, Wire<?>> WIRES =
      Map.of(
          "Event",
          Wire.EVENT,
          "Command",
          Wire.COMMAND,
          "Request",
          Wire.REQUEST,
          "Decision",
          Wire.DECISION,
          "Stored",
          Wire.STORED,
          "Cursor",
          Wire.CURSOR);

  @BeforeAll
  static void regenerateIfAsked() throws IOException {
    if (System.getProperty("runnel.regenerate") != null) {
      regenerate(FIXTURES.resolve(UNRELEASED));
    }
  }

  private static void regenerate(Path folder) throws IOException {
    assertThat(folder.resolve(SEAL))
        .as("%s is released. Raise the version in the POMs first", folder.getFileName())
        .doesNotExist();
    Files.createDirectories(folder);
    Export.write(script().recorded(), folder.resolve("archive.avro"), Export.Format.AVRO, QUIET);
    Files.write(
        folder.resolve("records.txt"),
        samples().entrySet().stream()
            .map(sample -> sample.getKey() + " " + HexFormat.of().formatHex(sample.getValue()))
            .toList());
  }

  static List<Path> releases() throws IOException {
    try (Stream<Path> folders = Files.list(FIXTURES)) {
      return folders.sorted().toList();
    }
  }

  @Test
  void regeneratingRefusesAReleasedFolder(@TempDir Path release) throws IOException {
    Files.createFile(release.resolve(SEAL));

    assertThatThrownBy(() -> regenerate(release)).hasMessageContaining("is released");
    assertThat(release).isDirectoryNotContaining(file -> !file.endsWith(SEAL));
  }

  @Test
  void whatWasReleasedIsSealedAndUnchanged() throws IOException {
    for (Path release : releases()) {
      if (release.endsWith(UNRELEASED) && Files.notExists(release.resolve(SEAL))) {
        continue;
      }
      List<String> sums = new ArrayList<>();
      try (Stream<Path> files = Files.list(release)) {
        for (Path file : files.filter(it -> !it.endsWith(SEAL)).toList()) {
          sums.add(Sha256.of(Files.readAllBytes(file)) + "  " + file.getFileName());
        }
      }
      assertThat(sums)
          .as("The fixtures of %s must never change", release.getFileName())
          .containsExactlyInAnyOrderElementsOf(Files.readAllLines(release.resolve(SEAL)));
    }
  }

  @ParameterizedTest
  @MethodSource("releases")
  void itsArchiveVerifiesAndTellsTheSameStory(Path release) {
    Archive archive = new Archive(List.of(release.resolve("archive.avro")));

    Verification verification = Replay.of(archive, Replay.Options.ALL, QUIET).verification();
    Report report = Report.of(archive, new Report.Query(Report.By.POOL, null, null, null), QUIET);

    assertThat(verification.faults())
        .as(
            "Decisions changed. Raise Decider.RULES_VERSION or, if %s is not out yet, run with -Drunnel.regenerate",
            release.getFileName())
        .isEmpty();
    assertThat(report.total().jobs()).isEqualTo(1);
    assertThat(report.total().busyMinutes()).isEqualTo(9);
  }

  @ParameterizedTest
  @MethodSource("releases")
  void eachOfItsRecordsIsReadAsTheKindThatItWas(Path release) throws IOException {
    for (String line : Files.readAllLines(release.resolve("records.txt"))) {
      String kind = line.split(" ", 2)[0];
      Record record =
          WIRES.get(kind.split("\\.", 2)[0]).decode(HexFormat.of().parseHex(line.split(" ", 2)[1]));
      assertThat(kindsIn(record)).contains(kind);
    }
  }

  @Test
  void theNewestHasASampleOfEachKindThatReadsAsItWasWritten() throws IOException {
    List<String> kinds = new ArrayList<>(List.of("Cursor"));
    Map.of(
            "Event",
            Event.Input.class,
            "Command",
            Command.Order.class,
            "Request",
            Request.Question.class,
            "Decision",
            Change.class,
            "Stored",
            Stored.Entry.class)
        .forEach(
            (wire, union) ->
                Stream.of(union.getPermittedSubclasses())
                    .forEach(kind -> kinds.add(wire + "." + kind.getSimpleName())));
    Map<String, byte[]> today = samples();

    List<String[]> lines =
        Files.readAllLines(FIXTURES.resolve(UNRELEASED).resolve("records.txt")).stream()
            .map(line -> line.split(" ", 2))
            .toList();

    assertThat(lines).map(line -> line[0]).containsExactlyInAnyOrderElementsOf(kinds);
    for (String[] line : lines) {
      Wire<?> wire = WIRES.get(line[0].split("\\.", 2)[0]);
      assertThat(wire.decode(HexFormat.of().parseHex(line[1])))
          .as("If meant, run with -Drunnel.regenerate")
          .isEqualTo(wire.decode(today.get(line[0])));
    }
  }

  private static Script script() {
    Script script = new Script().add(new Settings(Timing.DEFAULTS, true));
    script.add(
        new GroupsListed(
            "acme",
            List.of(
                new RunnerGroup(
                    "Default", true, false, RunnerGroup.Visibility.ALL, true, List.of()))));
    script.job(1, "acme/app", Status.QUEUED, null).job(2, "acme/app", Status.QUEUED, null);
    script
        .at(1)
        .pod("linux-1", RunnerPhase.READY)
        .job(1, "acme/app", Status.IN_PROGRESS, "linux-1");
    script
        .at(5)
        .add(new Tick())
        .add(new Rejections(401, "The signature is wrong.", "delivery-x", 2));
    script
        .at(10)
        .job(1, "acme/app", Status.COMPLETED, "linux-1", ofMinutes(9))
        .add(new Drain("local", null, true, "An operator"))
        .add(new Upgrade(Wire.FORMAT));
    RunnerAction removal =
        new RunnerAction(Script.POOL, "linux-1", Reason.RUNNER_EXITED, "Its job has ended.");
    SetId set = SetId.of(new Scope(Scope.Kind.ORGANIZATION, "acme"), null, "builders");
    PoolId builders = new PoolId("local", "ci", "builders");
    PoolSpec spec = Script.pool(List.of("builders"), 0, 5).inScaleSet("builders");
    script
        .report(List.of(new ClusterReport.PoolReport(builders, spec, 0, null)), List.of())
        .add(new ListenerStarted())
        .add(new Checkpoint(0))
        .add(new SetSession(set, SetSession.Condition.OPEN, "session", "Ingest listens."))
        .add(new SetMessage(set, 7, 0, new SetMessage.Statistics(0, 0), List.of()));
    return script.add(
        new ClusterReport(
            "local",
            "uid",
            1,
            3,
            false,
            List.of(),
            List.of(),
            List.of(removal),
            List.of(Script.POOL, builders)));
  }

  /**
   * The first record of each kind that the script gives rise to, with a change of rules at its end.
   */
  private static Map<String, byte[]> samples() {
    Map<String, byte[]> samples = new TreeMap<>();
    FinishedJobs finished = FinishedJobs.inMemory();
    Decider decider = new Decider(Decider.RULES_VERSION, List.of(), finished);
    List<Step> steps = new ArrayList<>();
    for (Raw event : script().events) {
      keep(samples, Wire.EVENT, Wire.EVENT.decode(event.value()));
      steps.add(decider.decide(event.offset(), event.time(), event.value()));
      decider.live().forEach(entry -> keep(samples, Wire.STORED, new Stored(entry)));
    }
    steps.add(
        new Decider(Decider.RULES_VERSION + 1, decider.live(), finished)
            .decide(99, Script.START, Wire.EVENT.encode(new Event(new Tick()))));
    for (Step step : steps) {
      step.commands().forEach(command -> keep(samples, Wire.COMMAND, command));
      step.requests().forEach(request -> keep(samples, Wire.REQUEST, request));
      step.decisions().forEach(recorded -> keep(samples, Wire.DECISION, recorded.decision()));
    }
    keep(samples, Wire.STORED, new Stored(finished.get(1)));
    keep(samples, Wire.STORED, new Stored(new OverflowLine(Script.POOL, 0, 1)));
    JobFacts facts =
        new JobFacts("build", "CI", "main", 7, 1, "acme/app", false, null, List.of(), Script.START);
    var loss = new Rerun.Loss(1, facts, Script.POOL, "linux-1", Script.START, 1);
    keep(
        samples,
        Wire.STORED,
        new Stored(new Rerun("acme/app", 7, List.of(loss), List.of("uid"), Script.START, 0)));
    keep(samples, Wire.REQUEST, new Request(new Request.RunAgain("acme/app", 7, List.of(loss))));
    keep(
        samples,
        Wire.EVENT,
        new Event(
            new RerunAnswer("acme/app", 7, List.of(new RerunAnswer.Fate(loss, true, "It runs.")))));
    keep(
        samples,
        Wire.CURSOR,
        new Cursor("organization/acme/7", Script.START, List.of(3_000_000_000_000_000_001L)));
    return samples;
  }

  private static <T extends Record> void keep(Map<String, byte[]> samples, Wire<T> wire, T record) {
    kindsIn(record).forEach(kind -> samples.putIfAbsent(kind, wire.encode(record)));
  }

  private static List<String> kindsIn(Record record) {
    List<?> parts =
        record instanceof Event event
            ? List.of(event.input())
            : record instanceof Command command
                ? List.of(command.order())
                : record instanceof Request request
                    ? List.of(request.question())
                    : record instanceof Stored stored
                        ? List.of(stored.entry())
                        : record instanceof Decision decision ? decision.changes() : List.of();
    String wire = record.getClass().getSimpleName();
    return parts.isEmpty()
        ? List.of(wire)
        : parts.stream().map(part -> wire + "." + part.getClass().getSimpleName()).toList();
  }
}
