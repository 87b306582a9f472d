package io.runnel.scaler;

import static java.time.Duration.ofSeconds;

import io.runnel.schemas.event.Settings;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Member;
import io.runnel.schemas.log.Replies;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.streams.errors.StreamsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Raises each fleet to the newest format that all scalers read. A standby writes nothing, so they
 * are found in their consumer group, where each member's id says what it reads.
 */
final class Upgrades {
  private static final Logger LOG = LoggerFactory.getLogger(Upgrades.class);
  private static final Pattern READS = Pattern.compile("_format(\\d{1,4})-\\d+$");
  private static final Duration LOOK_EVERY = ofSeconds(1);

  private final String group;
  private final Admin admin;
  private final Events events;
  private final Map<String, Settings> fleets;
  private final ToIntFunction<String> formatOf;
  private final BiConsumer<String, FleetFormat> tell;

  /** Whether a scaler had served this log before. A new log has nothing to go back to. */
  private volatile boolean inherited = true;

  private final Set<String> raised = new HashSet<>();
  private int agreed = 1;
  private Instant agreedSince = Instant.EPOCH;
  private Instant lookedAt = Instant.EPOCH;
  private volatile List<Member> unannounced = List.of();
  private volatile String waitingFor = "the scalers to be counted";

  Upgrades(
      Log log,
      Admin admin,
      Events events,
      Map<String, Settings> fleets,
      ToIntFunction<String> formatOf,
      BiConsumer<String, FleetFormat> tell) {
    this.group = log.settings().group("scaler");
    this.admin = admin;
    this.events = events;
    this.fleets = fleets;
    this.formatOf = formatOf;
    this.tell = tell;
  }

  static String memberId(String instance, int format) {
    return instance + "_format" + format;
  }

  /** The scalers that are known only from the group, as of the last look. */
  List<Member> unannounced() {
    return unannounced;
  }

  FleetFormat describe(int format) {
    return new FleetFormat(format, format < Wire.FORMAT ? waitingFor : "");
  }

  /** Called before this scaler commits anything. If Kafka does not say, the log counts as old. */
  void noteAge() {
    inherited =
        ask(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
            .map(offsets -> !offsets.isEmpty())
            .orElse(true);
  }

  /** Called from one thread, often. It asks Kafka nothing once every fleet is raised. */
  void advance() {
    fleets.forEach(
        (fleet, settings) -> {
          if (raised.contains(fleet)) {
            return;
          }
          try {
            int format = formatOf.applyAsInt(fleet);
            if (format < Wire.FORMAT && look() && agreed > format && hasSettled(settings)) {
              var unused = events.append(fleet, new Upgrade(agreed));
            }
            tell.accept(fleet, describe(format));
            if (format >= Wire.FORMAT) {
              raised.add(fleet);
            }
          } catch (NotReadyException | StreamsException | IllegalStateException e) {
            LOG.trace("The format of {} is not known yet", fleet, e);
          }
        });
  }

  /** An old scaler that is only restarting is back within the time that a cluster is given. */
  private boolean hasSettled(Settings settings) {
    return !inherited || lookedAt.isAfter(agreedSince.plus(settings.timing().clusterTimeout()));
  }

  /** Returns whether the group has been seen just now. */
  private boolean look() {
    Instant now = Instant.now();
    if (now.isBefore(lookedAt.plus(LOOK_EVERY))) {
      return now.isBefore(lookedAt.plus(LOOK_EVERY.dividedBy(5)));
    }
    Collection<MemberDescription> members =
        ask(admin.describeConsumerGroups(List.of(group)).all())
            .map(groups -> groups.get(group))
            .filter(described -> described.groupState() == GroupState.STABLE)
            .map(ConsumerGroupDescription::members)
            .orElse(List.of());
    MemberDescription oldest =
        members.stream().min(Comparator.comparingInt(Upgrades::readBy)).orElse(null);
    int reads = oldest == null ? 1 : Math.min(Wire.FORMAT, Math.max(1, readBy(oldest)));
    if (reads != agreed) {
      agreed = reads;
      agreedSince = now;
    }
    lookedAt = now;
    if (oldest != null) {
      unannounced =
          members.stream()
              .filter(member -> readBy(member) == 0)
              .map(member -> Member.unannounced(nameOf(member), "scaler", now))
              .toList();
      waitingFor =
          reads == Wire.FORMAT
              ? "clusterTimeout to pass with no older scaler"
              : nameOf(oldest)
                  + (readBy(oldest) == 0
                      ? ", which is of release " + Member.SILENT_RELEASE
                      : ", which --max-format or the schema registry holds at format " + reads);
    }
    return true;
  }

  private static int readBy(MemberDescription member) {
    Matcher format = READS.matcher(member.groupInstanceId().orElse(""));
    return format.find() ? Integer.parseInt(format.group(1)) : 0;
  }

  private static String nameOf(MemberDescription member) {
    return "the scaler at " + member.host().replace("/", "");
  }

  private static <T> Optional<T> ask(KafkaFuture<T> answer) {
    try {
      return Optional.of(Replies.await(answer));
    } catch (KafkaException e) {
      LOG.debug("The scalers' group cannot be described", e);
      return Optional.empty();
    }
  }
}
