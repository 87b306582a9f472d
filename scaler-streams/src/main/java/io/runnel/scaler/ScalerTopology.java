package io.runnel.scaler;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.scaler.rules.Step;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Topic;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.Topology;

/**
 * Events in; commands, decisions and requests out, each on the partition that the event came from.
 */
final class ScalerTopology {
  private static final String RULES = "rules";

  private ScalerTopology() {}

  @SuppressWarnings("removal") // The partitioner's one abstract method is the deprecated one.
  static Topology build(
      Log log,
      Ticker ticker,
      BiConsumer<String, Step> observer,
      Set<ScalerOptions.Place> setAside,
      IntFunction<FleetFormat> formats) {
    // They outlive the processors, each of which ends with an aborted transaction.
    Map<Integer, Salvage> salvages = new ConcurrentHashMap<>();
    IntFunction<Salvage> salvageOf =
        partition -> salvages.computeIfAbsent(partition, unused -> new Salvage(log, partition));
    HeapWatch heap = new HeapWatch(Runtime.getRuntime().maxMemory());
    Topology topology = new Topology();
    topology.addSource(
        AutoOffsetReset.earliest(),
        Topic.EVENTS.name(),
        new AppendTime(),
        new StringDeserializer(),
        log.framing().deserializer(),
        log.settings().name(Topic.EVENTS));
    topology.addProcessor(
        RULES,
        () -> new FleetProcessor(log, ticker, observer, setAside, formats, salvageOf, heap),
        Topic.EVENTS.name());
    for (Store store : Store.values()) {
      topology.addStateStore(store.builder(), RULES);
    }
    for (Topic topic : List.of(Topic.COMMANDS, Topic.DECISIONS, Topic.REQUESTS)) {
      topology.<Address, byte[]>addSink(
          topic.name(),
          log.settings().name(topic),
          (name, address) -> address.key().getBytes(UTF_8),
          log.framing().serializer(),
          (name, address, value, partitions) -> Optional.of(Set.of(address.partition())),
          RULES);
    }
    return topology;
  }

  /** A record's key, and the partition that it goes to. */
  record Address(int partition, String key) {}
}
