package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.cli.broker.EmbeddedBroker;
import io.runnel.github.Credentials;
import io.runnel.github.Endpoint;
import io.runnel.github.GitHub;
import io.runnel.github.Hook;
import io.runnel.ingest.FleetSources;
import io.runnel.ingest.Ingest;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.log.EventWriter;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Stalls;
import io.runnel.schemas.log.Topic;
import io.runnel.schemas.state.Cursor;
import io.runnel.schemas.wire.Wire;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ingest replicas with no open port, on a real broker. */
class IngestReplicasTest {
  private static final Duration PATIENCE = ofSeconds(60);
  private static final JobSpec JOB = JobSpec.of("acme/app", "self-hosted");

  @AutoClose private final StandInGitHub standIn = StandInGitHub.start();
  private final long hookId = standIn.addHook("orgs/acme").id();
  private final List<JobUpdate> stored = new ArrayList<>();
  private final List<SimpleMeterRegistry> meters = new ArrayList<>();
  private final List<String> checked = new CopyOnWriteArrayList<>();
  private final List<String> heard = new CopyOnWriteArrayList<>();

  @Test
  void onePullsAndAnswersAndTheOtherTakesOverFromItsCursor(@TempDir Path dir) throws Exception {
    try (EmbeddedBroker broker = EmbeddedBroker.start(dir)) {
      Log log = Log.create(broker.settings("runnel"));
      try (EventWriter writer = new EventWriter(log);
          var events = log.consumer(Map.of());
          var requests = log.producer()) {
        events.assign(List.of(log.partition(Topic.EVENTS, "cloud")));
        long first = standIn.jobs().queue(JOB);
        Ingest owner = replica(log, writer, "cloud");
        awaitUpdates(events, 1);
        try (Ingest standby = replica(log, writer, "cloud")) {
          await().atMost(PATIENCE).until(() -> owner.isReady() && standby.isReady());
          assertThat(standby.port()).isEqualTo(-1);

          String topic = log.settings().name(Topic.REQUESTS);
          var question =
              new Request(
                  new Request.CheckJobs(
                      "acme/app", standIn.jobs().get(first).runId(), List.of(first)));
          requests.send(new ProducerRecord<>(topic, "cloud", "garbage".getBytes(UTF_8))).get();
          requests.send(new ProducerRecord<>(topic, "cloud", Wire.REQUEST.encode(question))).get();
          awaitUpdates(events, 2);
          assertThat(standby.findings("cloud"))
              .singleElement()
              .matches(finding -> finding.message().contains("Not this replica"));

          owner.close();
          long second = standIn.jobs().queue(JOB);
          awaitUpdates(events, 3);
          assertThat(stored)
              .extracting(JobUpdate::jobId, JobUpdate::source)
              .containsExactly(
                  tuple(first, Source.PULL),
                  tuple(first, Source.CHECK),
                  tuple(second, Source.PULL));
          assertThat(standIn.calls().count(Call.GET_DELIVERY)).isEqualTo(2);

          broker.close();
          await().atMost(PATIENCE).until(() -> !standby.isReady());
        }
      }
    }
  }

  @Test
  void eachFleetIsAskedForByAReplicaThatHasItThoughTheyShareAPartition() throws Exception {
    Log log = Log.create(KafkaSettings.of(SharedBroker.address(), "replicas-lists"));
    long job = standIn.jobs().queue(JOB);
    try (Ingest east = replica(log, this::keep, "east");
        Ingest west = replica(log, this::keep, "west", "shared");
        Ingest north = replica(log, this::keep, "shared")) {
      for (String fleet : List.of("east", "west", "shared")) {
        send(log, Topic.REQUESTS, fleet, check(job));
        awaitHeard(fleet, Source.PULL);
        awaitHeard(fleet, Source.CHECK);
      }
      await()
          .atMost(PATIENCE)
          .until(() -> asks(east, "east") && asks(west, "shared") != asks(north, "shared"));
    }
  }

  @Test
  void aReleasedReplicaSharesTheGroupAndIsNamedUntilItLeaves() throws Exception {
    Log log = Log.create(KafkaSettings.of(SharedBroker.address(), "replicas-mixed"));
    standIn.jobs().queue(JOB);
    try (Ingest east = replica(log, this::keep, "east");
        Ingest west = replica(log, this::keep, "west")) {
      await().atMost(PATIENCE).until(() -> asks(east, "east") && asks(west, "west"));
      try (var released =
          log.consumer(
              Map.of(
                  "group.id", log.settings().group("ingest"),
                  "heartbeat.interval.ms", 500,
                  "partition.assignment.strategy", CooperativeStickyAssignor.class.getName()))) {
        released.subscribe(List.of(log.settings().name(Topic.REQUESTS)));
        await()
            .atMost(PATIENCE)
            .until(
                () -> {
                  released.poll(ofMillis(100));
                  return says(east, "east", "0.1.0")
                      && says(west, "west", "0.1.0")
                      && Stream.of(
                                  asks(east, "east"),
                                  asks(west, "west"),
                                  !released.assignment().isEmpty())
                              .filter(owns -> owns)
                              .count()
                          == 1;
                });
      }
      await().atMost(PATIENCE).until(() -> asks(east, "east") && asks(west, "west"));
      assertThat(says(east, "east", "0.1.0")).isFalse();
    }
  }

  @Test
  void aLaterReleasesRequestIsNeverPassedAndItsFleetIsOfferedToTheOthers() throws Exception {
    Log log = Log.create(KafkaSettings.of(SharedBroker.address(), "replicas-request"));
    long job = standIn.jobs().queue(JOB);
    send(log, Topic.REQUESTS, "cloud/notice", null);
    send(log, Topic.REQUESTS, "cloud", ofALaterRelease(check(job)));
    send(log, Topic.REQUESTS, "cloud", check(job));
    try (Ingest first = replica(log, this::keep, "cloud")) {
      await().atMost(PATIENCE).until(() -> says(first, "cloud", "stalled at offset 1"));
      assertThat(meters.get(0).get(Stalls.METRIC).gauge().value()).isOne();
      awaitHeard("cloud", Source.PULL);

      try (Ingest second = replica(log, this::keep, "cloud")) {
        await().atMost(PATIENCE).until(() -> says(second, "cloud", "stalled at offset 1"));
        await().atMost(PATIENCE).until(() -> meters.get(0).get(Stalls.METRIC).gauge().value() == 0);
        assertThat(heard).doesNotContain("cloud CHECK");

        try (Admin admin = Admin.create(log.settings().client(Map.of()))) {
          admin
              .deleteRecords(
                  Map.of(log.partition(Topic.REQUESTS, "cloud"), RecordsToDelete.beforeOffset(2)))
              .all()
              .get();
        }
        awaitHeard("cloud", Source.CHECK);
        assertThat(says(second, "cloud", "stalled")).isFalse();
      }
    }
  }

  @Test
  void aLaterReleasesCursorStopsItsPullWhileGarbageStartsItAfresh() throws Exception {
    Log log = Log.create(KafkaSettings.of(SharedBroker.address(), "replicas-cursor"));
    standIn.jobs().queue(JOB);
    String hook = Hook.ofOrganization("acme", hookId).key();
    byte[] cursor = Wire.CURSOR.encode(new Cursor(hook, Instant.EPOCH, List.of()));
    send(log, Topic.CURSORS, "cloud/" + hook, ofALaterRelease(cursor));
    try (Ingest replica = replica(log, this::keep, "cloud")) {
      await().atMost(PATIENCE).until(() -> says(replica, "cloud", "stalled at the cursor"));
      assertThat(standIn.calls().count(Call.LIST_DELIVERIES)).isZero();

      send(log, Topic.CURSORS, "cloud/" + hook, "garbage".getBytes(UTF_8));
      awaitHeard("cloud", Source.PULL);
      assertThat(says(replica, "cloud", "stalled")).isFalse();
    }
  }

  /** With another schema's fingerprint. */
  private static byte[] ofALaterRelease(byte[] record) {
    record[2] ^= 1;
    return record;
  }

  @Test
  void aFleetsQuestionWaitsForItsReplicaThoughAnotherHasReadPastIt() throws Exception {
    Log log = Log.create(KafkaSettings.of(SharedBroker.address(), "replicas-marks"));
    long job = standIn.jobs().queue(JOB);
    send(log, Topic.REQUESTS, "west", check(job));
    send(log, Topic.REQUESTS, "east", check(job));
    try (Ingest unused = replica(log, this::keep, "east")) {
      awaitHeard("east", Source.CHECK);
    }
    long later = standIn.jobs().queue(JOB);
    send(log, Topic.REQUESTS, "east", check(later));
    try (Ingest unused = replica(log, this::keep, "east", "west")) {
      awaitHeard("west", Source.CHECK);
      await().atMost(PATIENCE).until(() -> checked.contains("east " + later));
    }
    assertThat(checked).containsExactlyInAnyOrder("east " + job, "west " + job, "east " + later);
  }

  @Test
  void aPlaceBeyondTheEndOfTheRequestsHidesNoQuestion() throws Exception {
    Log log = Log.create(KafkaSettings.of(SharedBroker.address(), "replicas-cut"));
    try (var earlier = log.consumer(Map.of("group.id", log.settings().group("ingest")))) {
      earlier.commitSync(
          Map.of(
              log.partition(Topic.REQUESTS, "east"), new OffsetAndMetadata(0, "east=500,west=0")));
    }
    send(log, Topic.REQUESTS, "east", check(standIn.jobs().queue(JOB)));
    try (Ingest unused = replica(log, this::keep, "east", "west")) {
      awaitHeard("east", Source.CHECK);
    }
  }

  private CompletableFuture<Void> keep(String fleet, Event.Input input) {
    JobUpdate update = (JobUpdate) input;
    if (update.source() == Source.CHECK) {
      checked.add(fleet + " " + update.jobId());
    }
    heard.add(fleet + " " + update.source());
    return CompletableFuture.completedFuture(null);
  }

  private void awaitHeard(String fleet, Source source) {
    await().atMost(PATIENCE).until(() -> heard.contains(fleet + " " + source));
  }

  private static boolean asks(Ingest replica, String fleet) {
    return replica.findings(fleet).stream().anyMatch(each -> each.subject().contains("pull of"));
  }

  private static boolean says(Ingest replica, String fleet, String words) {
    return replica.findings(fleet).stream().anyMatch(each -> each.message().contains(words));
  }

  private byte[] check(long job) {
    return Wire.REQUEST.encode(
        new Request(
            new Request.CheckJobs("acme/app", standIn.jobs().get(job).runId(), List.of(job))));
  }

  private static void send(Log log, Topic topic, String key, byte[] value) throws Exception {
    try (var producer = log.producer()) {
      producer.send(new ProducerRecord<>(log.settings().name(topic), key, value)).get();
    }
  }

  private Ingest replica(Log log, Events events, String... fleets) {
    var registry = new SimpleMeterRegistry();
    meters.add(registry);
    var github =
        new GitHub(
            "cloud",
            Endpoint.of(URI.create(standIn.url())),
            new Credentials.Token(standIn.credentials()::token),
            registry);
    var pull = new FleetSources.Pull(ofMillis(100), List.of(Hook.ofOrganization("acme", hookId)));
    return Ingest.start(
        new Ingest.Options("127.0.0.1", 0, false),
        Stream.of(fleets)
            .map(name -> new FleetSources(name, List.of(), github, pull, null))
            .toList(),
        log,
        events,
        registry);
  }

  private void awaitUpdates(KafkaConsumer<String, byte[]> events, int count) {
    await()
        .atMost(PATIENCE)
        .until(
            () -> {
              events
                  .poll(ofMillis(100))
                  .forEach(
                      record -> stored.add((JobUpdate) Wire.EVENT.decode(record.value()).input()));
              return stored.size() >= count;
            });
  }
}
