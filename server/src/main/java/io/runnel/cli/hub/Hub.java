package io.runnel.cli.hub;

import io.runnel.actuator.ServedFleet;
import io.runnel.actuator.link.Feed;
import io.runnel.actuator.link.LogFeed;
import io.runnel.actuator.target.Registrar;
import io.runnel.github.GitHub;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.log.EventWriter;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Member;
import io.runnel.schemas.wire.Wire;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** What the hub does for a cluster whose token has been accepted. It runs on the event loop. */
@Internal
public final class Hub {
  private static final int BYTES_PER_REQUEST = 10_000;
  private static final int MAX_PROCESSES = 16;

  /** What a hub serves. In a dry run it registers nothing, and neither do its clusters write. */
  @Internal
  public record Served(
      List<ServedFleet> fleets, Timing timing, boolean dryRun, Log log, EventWriter events) {}

  private final Context loop;
  private final Served served;
  private final LogFeed feed;

  /** By what the keys of their commands start with: FLEET/CLUSTER. */
  private final Map<String, Mailbox> mailboxes = new HashMap<>();

  Hub(Context loop, Served served, Set<String> clusters) {
    this.loop = loop;
    this.served = served;
    Set<String> fleets =
        served.fleets().stream().map(ServedFleet::name).collect(Collectors.toSet());
    fleets.forEach(
        fleet ->
            clusters.forEach(
                cluster ->
                    mailboxes.put(
                        fleet + "/" + cluster, new Mailbox(fleets.size() * clusters.size()))));
    feed = new LogFeed(served.log(), fleets);
    feed.follow((entries, early) -> loop.runOnContext(now -> sort(entries, early)));
  }

  Routes.Settings settings(Guest guest) {
    return new Routes.Settings(
        served.log().settings().topicPrefix(),
        served.timing(),
        served.dryRun(),
        guest.cluster.scopes(),
        served.fleets().stream()
            .map(it -> new Routes.Fleet(it.name(), it.namespaces(), it.github() != null))
            .toList());
  }

  /** So that status shows a joined process and its release, as it does one on Kafka. */
  void announce(Guest guest, String process, String version, int format) {
    Instant now = Instant.now();
    guest.announced.values().removeIf(at -> at.plus(Member.ANNOUNCED_EVERY).isBefore(now));
    if (guest.announced.size() < MAX_PROCESSES
        && guest.announced.putIfAbsent(process, now) == null) {
      Member member =
          new Member(
              guest.cluster.name() + "/" + process, List.of("actuator"), version, format, now);
      for (ServedFleet fleet : served.fleets()) {
        var unused = served.events().announce(fleet.name(), member);
      }
    }
  }

  Future<Routes.Mail> commands(Guest guest, String fleet, long from, long risesFrom) {
    Mailbox box =
        Objects.requireNonNull(mailboxes.get(fleet(fleet).name() + "/" + guest.cluster.name()));
    if (!feed.isCaughtUp()) {
      throw new Refusal(503, "The hub is still reading the commands.");
    }
    Promise<Routes.Mail> mail = Promise.promise();
    Runnable answer =
        () -> mail.tryComplete(box.since(from, risesFrom, served.events().format(fleet)));
    Runnable look =
        () -> {
          if (box.hasAny(from, risesFrom)) {
            answer.run();
          }
        };
    long timer = loop.owner().setTimer(Routes.POLL_HELD.toMillis(), id -> answer.run());
    box.waiting.add(look);
    // Behind any commands that have been read and are not sorted yet.
    loop.runOnContext(next -> look.run());
    return mail.future()
        .andThen(
            done -> {
              box.waiting.remove(look);
              loop.owner().cancelTimer(timer);
            });
  }

  Future<Errand.Verdict> report(Guest guest, String name, byte[] body, int format) {
    ServedFleet fleet = fleet(name);
    guest.requests.spend(body.length / BYTES_PER_REQUEST);
    ClusterReport report = guest.report(fleet, body);
    if (!Wire.EVENT.fits(new Event(report), served.events().format(name).format())) {
      // Writing it now would leave fields out.
      throw new Refusal(503, "This replica of the hub has not heard the fleet's format yet.");
    }
    return Future.fromCompletionStage(served.events().appendFor(format, name, report), loop)
        .map(new Errand.Verdict(true))
        .recover(
            e ->
                Future.failedFuture(
                    new Refusal(503, "Kafka did not confirm the report to the hub.")));
  }

  Future<Record> run(Guest guest, String name, byte[] body) {
    ServedFleet fleet = fleet(name);
    GitHub github = fleet.github();
    if (github == null || served.dryRun()) {
      throw new Refusal(403, "The hub has no credentials for this fleet, or is a dry run.");
    }
    Errand.Request request = Errand.Request.read(body);
    Registrar registrar = guest.registrar(fleet, github, request.scope(), request.set());
    if (request.set() == null) {
      guest.classicErrands.spend(1);
    }
    guest.linger();
    return loop.<Record>executeBlocking(() -> request.errand().carryOut(registrar), false)
        .andThen(done -> guest.leave());
  }

  void close() {
    feed.close();
  }

  private ServedFleet fleet(String name) {
    return served.fleets().stream()
        .filter(fleet -> fleet.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new Refusal(410, "The hub has no such fleet."));
  }

  private void sort(List<Feed.Entry> entries, boolean early) {
    Set<Mailbox> filled = new HashSet<>();
    for (Feed.Entry entry : entries) {
      String[] parts = entry.key().split("/", 3);
      Mailbox box = parts.length < 3 ? null : mailboxes.get(parts[0] + "/" + parts[1]);
      if (box != null) {
        box.add(entry, early);
        filled.add(box);
      }
    }
    filled.forEach(box -> List.copyOf(box.waiting).forEach(Runnable::run));
  }
}
