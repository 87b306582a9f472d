package io.runnel.ingest;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.Internal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Gives each fleet to one replica that has it, with the fleet's partition of the requests topic.
 * Where no replica has all the fleets of a partition, several read it.
 */
@Internal
public final class FleetAssignor implements ConsumerPartitionAssignor, Configurable {
  /** The consumer's setting that holds its {@link Replica}. */
  static final String REPLICA = "runnel.replica";

  /** This process's side. Both calls come from the consumer's thread. */
  interface Replica {
    List<Claim> claims();

    void given(Set<String> fleets);
  }

  /** A fleet that a replica has. Releases exchange it as JSON, so it may only gain components. */
  record Claim(String fleet, int partition, boolean owned, boolean stalled) {}

  /** What one replica asks for, and what it has been given so far. */
  private record Share(List<Claim> claims, Set<String> fleets, Set<Integer> partitions) {
    List<String> among(Set<String> open, Predicate<Claim> test) {
      return claims.stream().filter(test).map(Claim::fleet).filter(open::contains).toList();
    }
  }

  private @Nullable Replica replica;

  @Override
  public String name() {
    return "runnel-fleets";
  }

  @Override
  public void configure(Map<String, ?> settings) {
    replica = (Replica) settings.get(REPLICA);
  }

  @Override
  public ByteBuffer subscriptionUserData(Set<String> topics) {
    return write(requireNonNull(replica).claims());
  }

  @Override
  public GroupAssignment assign(Cluster cluster, GroupSubscription group) {
    Map<String, Share> shares = new TreeMap<>();
    Map<Integer, Set<String>> fleetsByPartition = new TreeMap<>();
    group
        .groupSubscription()
        .forEach(
            (member, subscription) -> {
              List<Claim> claims = List.of(read(subscription.userData(), Claim[].class));
              shares.put(member, new Share(claims, new TreeSet<>(), new TreeSet<>()));
              for (Claim claim : claims) {
                fleetsByPartition
                    .computeIfAbsent(claim.partition(), first -> new TreeSet<>())
                    .add(claim.fleet());
              }
            });
    fleetsByPartition.forEach(
        (partition, fleets) -> deal(partition, fleets, new ArrayList<>(shares.values())));

    Map<String, Assignment> assignments = new HashMap<>();
    shares.forEach(
        (member, share) -> {
          String topic = requireNonNull(group.groupSubscription().get(member)).topics().get(0);
          assignments.put(
              member,
              new Assignment(
                  share.partitions().stream().map(each -> new TopicPartition(topic, each)).toList(),
                  write(share.fleets())));
        });
    return new GroupAssignment(assignments);
  }

  /** A replica that has stalled on a fleet gets it only if every other that has it has too. */
  private static void deal(int partition, Set<String> open, List<Share> shares) {
    for (Predicate<Claim> fit :
        List.<Predicate<Claim>>of(claim -> !claim.stalled(), claim -> true)) {
      while (shares.stream().anyMatch(share -> !share.among(open, fit).isEmpty())) {
        Share best =
            Collections.max(
                shares,
                Comparator.comparing((Share share) -> share.among(open, fit).size())
                    .thenComparing(share -> -share.partitions().size())
                    .thenComparing(share -> share.among(open, Claim::owned).size()));
        List<String> fleets = best.among(open, fit);
        best.fleets().addAll(fleets);
        best.partitions().add(partition);
        fleets.forEach(open::remove);
      }
    }
  }

  @Override
  public void onAssignment(Assignment assignment, ConsumerGroupMetadata metadata) {
    requireNonNull(replica).given(Set.of(read(assignment.userData(), String[].class)));
  }

  private static ByteBuffer write(Object value) {
    return ByteBuffer.wrap(JsonMapper.shared().writeValueAsBytes(value));
  }

  private static <T> T read(ByteBuffer bytes, Class<T> type) {
    return JsonMapper.shared().readValue(Utils.toArray(bytes), type);
  }
}
