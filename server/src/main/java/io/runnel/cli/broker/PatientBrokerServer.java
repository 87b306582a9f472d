package io.runnel.cli.broker;

import java.util.Optional;
import kafka.server.BrokerServer;
import kafka.server.SharedServer;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.metadata.KRaftMetadataCache;

/**
 * Kafka's broker, made to wait for a partition's leader before it ends a transaction.
 *
 * <p>The metadata cache of Kafka 4.4.0 gives one answer for a deleted partition and for one with no
 * leader, so the transaction coordinator skips the markers of both, and the transaction stays open
 * for ever. A lone node has no leaders whenever it is fenced: after a crash, in a long pause, and
 * as it stops.
 */
final class PatientBrokerServer extends BrokerServer {
  PatientBrokerServer(SharedServer shared) {
    super(shared);
  }

  /** Scala's setter, which the broker calls as it starts, before anything uses the cache. */
  @Override
  public void metadataCache_$eq(KRaftMetadataCache replaced) {
    super.metadataCache_$eq(
        new KRaftMetadataCache(config().nodeId(), () -> raftManager().client().kraftVersion()) {
          @Override
          public Optional<Node> getPartitionLeaderEndpoint(
              String topic, int partition, ListenerName listener) {
            // The coordinator keeps the markers for "no node", and asks again.
            return contains(new TopicPartition(topic, partition))
                ? super.getPartitionLeaderEndpoint(topic, partition, listener)
                    .or(() -> Optional.of(Node.noNode()))
                : Optional.empty();
          }
        });
  }
}
