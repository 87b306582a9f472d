package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.audit.history.Export;
import io.runnel.cli.hub.FuzzedGuest;
import io.runnel.github.scalesets.FuzzedQueue;
import io.runnel.sandbox.github.Signatures;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.wire.Wire;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs Jazzer on each of the {@link FuzzTargets}, under a cap on memory and time. */
class Fuzzing {
  private static final int SECONDS = Integer.getInteger("runnel.seconds", 60);
  private static final String INSTRUMENTED =
      "io.runnel.**:org.apache.avro.file.**:org.snakeyaml.**";
  private static final Path HOME = Testbed.ROOT.resolve("e2e/target/fuzz");

  private static final String VALUES =
      """
      githubConfigUrl: https://github.com/acme
      githubConfigSecret: acme-app
      runnerGroup: heavy
      minRunners: 1
      maxRunners: 5
      containerMode: {type: dind}
      proxy: {http: {url: "http://user:word@proxy.example", credentialSecretRef: login}}
      resourceMeta: {ephemeralRunner: {labels: {team: web}}}
      template:
        spec:
          initContainers: [{name: warm, image: busybox}]
          containers:
            - name: runner
              image: runner
              env: [{name: NPM_TOKEN, value: none}]
              resources: {limits: {cpu: 500m, memory: 1Gi}}
          volumes: [{name: work, emptyDir: {}}]
      """;

  private static final String ITEMS =
      """
      [{"messageType": "JobAvailable", "runnerRequestId": 7},
       {"messageType": "JobAssigned", "jobId": "a", "workflowRunId": 3, "ownerName": "acme", "repositoryName": "app",
        "jobDisplayName": "test", "jobWorkflowRef": "acme/app/ci.yml@main", "requestLabels": ["builders"],
        "queueTime": "2026-03-23T07:00:00Z", "scaleSetAssignTime": "0001-01-01T00:00:00"},
       {"messageType": "JobStarted", "jobId": "a", "runnerId": 1, "runnerName": "pool-0-aaaaaa",
        "runnerAssignTime": "2026-03-23T07:00:01.5Z"},
       {"messageType": "JobCompleted", "jobId": "a", "result": "canceled", "finishTime": "2026-03-23T07:00:02Z"}]
      """;

  static Stream<String> targets() {
    return Stream.of(
        System.getProperty(
                "runnel.targets",
                "body,signature,duration,message,hub,pools,import,values,csv,event,archive,block,checkpoint")
            .split(","));
  }

  @ParameterizedTest
  @MethodSource("targets")
  void nothingIsFound(String target) throws IOException {
    Path corpus = Files.createDirectories(HOME.resolve(target).resolve("corpus"));
    for (byte[] seed : seeds(target)) {
      Files.write(corpus.resolve(Sha256.of(seed).toString()), seed);
    }
    Program.Result result =
        Program.java()
            .in(corpus.getParent())
            .run(
                "-Xmx256m",
                "-XX:-ExitOnOutOfMemoryError",
                "-Drunnel.target=" + target,
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + FuzzTargets.class.getName(),
                "--instrumentation_includes=" + INSTRUMENTED,
                "--custom_hook_includes=" + INSTRUMENTED,
                // A pool's runner names are a pattern by design, and a bad one is set aside.
                "--disabled_hooks=com.code_intelligence.jazzer.sanitizers.RegexInjection",
                "-max_total_time=" + SECONDS,
                "-timeout=10",
                corpus);
    Path log = Files.writeString(corpus.resolveSibling("log"), result.err());
    assertThat(result.exitCode()).as("The finding is in %s", log).isZero();
    Figures.print(
        "%s: %s",
        target,
        result.err().lines().filter(line -> line.startsWith("Done ")).findFirst().orElseThrow());
  }

  private static List<byte[]> seeds(String target) throws IOException {
    return switch (target) {
      case "body" ->
          texts(
              new Payloads().body(1, "linux"),
              "payload=" + URLEncoder.encode(new Payloads().body(1, "linux"), UTF_8));
      case "signature" -> texts(Signatures.sha256("secret", new byte[0]), "sha1=00");
      case "duration" -> texts("3h60m", "1.5s");
      case "csv" ->
          texts(
              "queued_at,duration_seconds,repository,labels\n2026-03-23T07:00:00Z,60,acme/app,linux x64\n");
      case "event" ->
          Stream.generate(new Traffic(1, 1, 1, 1).withActuator()::next).limit(8).toList();
      case "pools" -> {
        try (Stream<Path> files = Files.walk(Testbed.ROOT.resolve("examples"))) {
          yield texts(files.filter(Files::isRegularFile).map(Testbed::read).toArray(String[]::new));
        }
      }
      case "import" -> texts(scaleSets());
      case "values" -> texts(scaleSets()[0], VALUES);
      case "message" -> List.of(ITEMS.getBytes(UTF_8), FuzzedQueue.envelope(ITEMS));
      case "hub" ->
          Stream.concat(
                  FuzzedGuest.errands(),
                  Stream.of(
                      Wire.EVENT.encode(new Event(Traffic.servingASet())),
                      new Traffic(1, 1, 1, 1).withActuator().next()))
              .toList();
      case "checkpoint" -> List.of(DamagedCheckpoint.sound());
      case "archive" -> List.of(Files.readAllBytes(archive()));
      case "block" -> {
        try (var blocks = new DataFileReader<>(archive().toFile(), new GenericDatumReader<>())) {
          blocks.nextBlock();
          ByteBuffer entries = blocks.hasNext() ? blocks.nextBlock() : null;
          byte[] bytes = new byte[entries.remaining()];
          entries.get(bytes);
          yield List.of(bytes);
        }
      }
      default -> throw new IllegalArgumentException("There is no target " + target);
    };
  }

  /** The first is a values file. */
  private static String[] scaleSets() {
    return Testbed.read(Testbed.ROOT.resolve("e2e/src/test/resources/scale-sets.yaml"))
        .split("---", -1);
  }

  private static Path archive() {
    Path file = HOME.resolve("seed.avro");
    var unused = Export.write(new MadeHistory(1), file, Export.Format.AVRO, done -> {});
    return file;
  }

  private static List<byte[]> texts(String... texts) {
    return Stream.of(texts).map(text -> text.getBytes(UTF_8)).toList();
  }
}
