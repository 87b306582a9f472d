package io.runnel.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.ingest.FleetAssignor.Claim;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupSubscription;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.common.Cluster;
import org.junit.jupiter.api.Test;

class FleetAssignorTest {
  private static final Claim A = new Claim("a", 0, false, false);
  private static final Claim B = new Claim("b", 0, false, false);
  private static final Claim C = new Claim("c", 1, false, false);

  @Test
  void fleetsOfOnePartitionPartOnlyIfNoReplicaHasThemAll() {
    assertThat(shares(List.of(List.of(A), List.of(B))))
        .containsExactly("[a] [requests-0]", "[b] [requests-0]");
    assertThat(shares(List.of(List.of(A), List.of(A, B))))
        .containsExactly("[] []", "[a, b] [requests-0]");
  }

  @Test
  void partitionsAreSpreadAndStayWhereTheyAre() {
    assertThat(shares(List.of(List.of(A, C), List.of(new Claim("a", 0, true, false), C))))
        .containsExactly("[c] [requests-1]", "[a] [requests-0]");
  }

  @Test
  void aStalledReplicaKeepsAFleetOnlyIfNoOtherCanRead() {
    Claim stalled = new Claim("a", 0, true, true);
    assertThat(shares(List.of(List.of(stalled), List.of(A))))
        .containsExactly("[] []", "[a] [requests-0]");
    assertThat(shares(List.of(List.of(new Claim("a", 0, false, true)), List.of(stalled))))
        .containsExactly("[] []", "[a] [requests-0]");
  }

  private record Member(List<Claim> claims, List<String> fleets) implements FleetAssignor.Replica {
    @Override
    public void given(Set<String> names) {
      fleets.addAll(names.stream().sorted().toList());
    }

    FleetAssignor assignor() {
      FleetAssignor assignor = new FleetAssignor();
      assignor.configure(Map.of(FleetAssignor.REPLICA, this));
      return assignor;
    }
  }

  private static List<String> shares(List<List<Claim>> claims) {
    List<Member> members = claims.stream().map(own -> new Member(own, new ArrayList<>())).toList();
    Map<String, Subscription> group = new HashMap<>();
    for (int n = 0; n < members.size(); n++) {
      var data = members.get(n).assignor().subscriptionUserData(Set.of("requests"));
      group.put("m" + n, new Subscription(List.of("requests"), data));
    }
    var assigned = new FleetAssignor().assign(Cluster.empty(), new GroupSubscription(group));
    List<String> shares = new ArrayList<>();
    for (int n = 0; n < members.size(); n++) {
      Assignment assignment = assigned.groupAssignment().get("m" + n);
      members.get(n).assignor().onAssignment(assignment, null);
      shares.add(members.get(n).fleets() + " " + assignment.partitions());
    }
    return shares;
  }
}
