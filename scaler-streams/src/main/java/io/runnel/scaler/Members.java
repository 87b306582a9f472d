package io.runnel.scaler;

import io.runnel.scaler.rules.Step;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.log.EventWriter;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.log.Member;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;

/**
 * The processes that have written to the fleets of one partition. They decide nothing, so they are
 * kept beside the rules' records, under keys that a scaler of any release passes over.
 */
final class Members {
  /** Whoever may write events can announce any number of names. */
  private static final int MOST = 1_000;

  private final KeyValueStore<String, byte[]> store;
  private final Map<String, Member> known = new HashMap<>();

  Members(KeyValueStore<String, byte[]> store) {
    this.store = store;
    forEach(store, "member/", known::put);
  }

  static List<Member> of(ReadOnlyKeyValueStore<String, byte[]> store, String fleet) {
    List<Member> members = new ArrayList<>();
    forEach(store, key(fleet, ""), (key, member) -> members.add(member));
    return members;
  }

  List<Member> of(String fleet) {
    return of(store, fleet);
  }

  /** Notes who wrote an event. Returns the process, if the event was its announcement. */
  Optional<Member> hear(String fleet, Headers event, Step step, Instant now) {
    boolean silent = FleetFormat.numberIn(event) == 0;
    for (Command command : step.commands()) {
      if (command.order() instanceof Command.Answer answer
          && answer.verdict() == Command.Verdict.ACCEPTED) {
        String name = actuatorOf(answer.cluster());
        if (silent) {
          note(fleet, Member.unannounced(name, "actuator", now));
        } else {
          forget(key(fleet, name));
        }
      }
    }
    if (silent && isGitHubsWord(step)) {
      note(fleet, Member.unannounced("an ingest replica", "ingest", now));
    }
    Header announcement = event.lastHeader(EventWriter.MEMBER_HEADER);
    if (announcement == null) {
      return Optional.empty();
    }
    Map.copyOf(known)
        .forEach(
            (key, member) -> {
              if (member.isGoneAt(now)) {
                forget(key);
              }
            });
    Optional<Member> member = Member.parse(announcement.value()).map(it -> it.at(now));
    member.ifPresent(it -> put(fleet, it));
    return member;
  }

  /** The newest format that the actuator which last spoke for a cluster reads. */
  int formatOfActuator(String fleet, String cluster) {
    Member member = known.get(key(fleet, actuatorOf(cluster)));
    return member == null ? Wire.FORMAT : member.format();
  }

  private static boolean isGitHubsWord(Step step) {
    return !step.decisions().isEmpty()
        && step.decisions().get(0).decision().changes().stream()
            .anyMatch(change -> change instanceof Change.JobChange job && job.heard() != null);
  }

  private void note(String fleet, Member member) {
    Member last = known.get(key(fleet, member.name()));
    if (last == null || last.heardAt().plusSeconds(10).isBefore(member.heardAt())) {
      put(fleet, member);
    }
  }

  private void put(String fleet, Member member) {
    String key = key(fleet, member.name());
    if (known.size() < MOST || known.containsKey(key)) {
      known.put(key, member);
      store.put(key, member.json());
    }
  }

  private void forget(String key) {
    if (known.remove(key) != null) {
      store.put(key, null);
    }
  }

  private static String actuatorOf(String cluster) {
    return "the actuator of " + cluster;
  }

  /** With no NUL, which would make it one of the rules' keys. */
  private static String key(String fleet, String name) {
    return Store.fleetNamed("member/" + fleet + "/" + name);
  }

  private static void forEach(
      ReadOnlyKeyValueStore<String, byte[]> store,
      String prefix,
      BiConsumer<String, Member> action) {
    try (var records = store.prefixScan(prefix, Serdes.String().serializer())) {
      records.forEachRemaining(
          record ->
              Member.parse(record.value).ifPresent(member -> action.accept(record.key, member)));
    }
  }
}
