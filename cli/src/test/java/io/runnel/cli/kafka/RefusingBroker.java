package io.runnel.cli.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.sandbox.Loopback;
import io.runnel.schemas.log.KafkaSettings;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy.RequestMetadata;

/** A real broker with a create-topic policy, which is another for each topic prefix. */
public final class RefusingBroker implements AutoCloseable {
  private static final Map<String, Predicate<RequestMetadata>> REFUSED = new ConcurrentHashMap<>();

  final Admin admin;
  private final String address = freeAddress();
  private final KafkaRaftServer server;

  /** Like some that are in use, it does not say what it objects to. */
  public static final class Policy implements CreateTopicPolicy {
    @Override
    public void validate(RequestMetadata topic) {
      if (REFUSED.getOrDefault(topic.topic().replaceFirst("\\..*", ""), any -> false).test(topic)) {
        throw new PolicyViolationException("Not on this plan");
      }
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  RefusingBroker(Path directory) throws Exception {
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
        .setNodeId(1)
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName("CONTROLLER")
        .setMetadataLogDirectory(directory.toString())
        .addDirectory(directory.toString())
        .run();
    Properties config = new Properties();
    config.load(
        new StringReader(
            """
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@%1$s
            controller.listener.names=CONTROLLER
            listeners=CONTROLLER://%1$s,PLAINTEXT://%2$s
            auto.create.topics.enable=false
            offsets.topic.num.partitions=1
            offsets.topic.replication.factor=1
            transaction.state.log.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            group.initial.rebalance.delay.ms=0
            log.cleaner.dedupe.buffer.size=8388608
            """
                .formatted(freeAddress(), address)));
    config.setProperty("log.dirs", directory.toString());
    config.setProperty("create.topic.policy.class.name", Policy.class.getName());
    server = new KafkaRaftServer(new KafkaConfig(config, false), Time.SYSTEM);
    server.startup();
    admin = Admin.create(Map.<String, Object>of("bootstrap.servers", address));
  }

  /** The settings of a new prefix, under which such topics are refused. */
  KafkaSettings refusing(Predicate<RequestMetadata> refused) {
    String prefix = "t" + REFUSED.size();
    REFUSED.put(prefix, refused);
    return new KafkaSettings(address, prefix, Map.of(), 1, 1, false);
  }

  String setting(String topic, String key) throws Exception {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    Config config = admin.describeConfigs(List.of(resource)).all().get().get(resource);
    return config.get(key).value();
  }

  private static String freeAddress() {
    return Loopback.HOST + ":" + Loopback.freePort();
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    server.shutdown();
    server.awaitShutdown();
  }
}
