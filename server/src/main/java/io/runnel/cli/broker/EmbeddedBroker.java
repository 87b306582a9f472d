package io.runnel.cli.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.runnel.schemas.log.KafkaSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.Server;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.metadata.properties.MetaPropertiesEnsemble;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.raft.QuorumConfig;
import org.apache.kafka.server.ServerSocketFactory;
import org.slf4j.LoggerFactory;

/** A real KRaft broker of one node, which keeps its data in a directory. */
@SuppressWarnings("AddressSelection") // Literal addresses.
public final class EmbeddedBroker implements AutoCloseable {
  private static final int NODE = 1;
  private static final String CONTROLLER = "CONTROLLER";

  private final ControllerServer controller;
  private final BrokerServer broker;
  private final String bootstrapServers;

  /** Does what {@link KafkaRaftServer} does, which takes no other broker than its own. */
  private EmbeddedBroker(KafkaConfig config, String bootstrapServers) {
    var stored =
        KafkaRaftServer.initializeLogDirs(
            config, LoggerFactory.getLogger(KafkaRaftServer.class), "");
    MetaPropertiesEnsemble directories = stored._1();
    var shared =
        new SharedServer(
            config,
            directories,
            Time.SYSTEM,
            Server.initializeMetrics(config, Time.SYSTEM, directories.clusterId().orElseThrow()),
            completedFuture(QuorumConfig.parseVoterConnections(config.quorumConfig().voters())),
            List.of(),
            new StandardFaultHandlerFactory(),
            ServerSocketFactory.INSTANCE);
    this.controller = new ControllerServer(shared, KafkaRaftServer.configSchema(), stored._2());
    this.broker = new PatientBrokerServer(shared);
    this.bootstrapServers = bootstrapServers;
  }

  /** Starts on a free loopback port. */
  public static EmbeddedBroker start(Path directory) throws IOException {
    return start(directory, new InetSocketAddress("127.0.0.1", 0));
  }

  /**
   * Returns once the broker takes requests. Port 0 stands for a free one.
   *
   * @throws java.net.BindException if the address is taken
   */
  public static EmbeddedBroker start(Path directory, InetSocketAddress address) throws IOException {
    int port;
    int controllerPort;
    // Kafka would find a busy port only after seconds of work, and report it in a page of traces.
    try (var clients = new ServerSocket(address.getPort(), 1, address.getAddress());
        var controller = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      port = clients.getLocalPort();
      controllerPort = controller.getLocalPort();
    }
    boolean everywhere = address.getAddress().isAnyLocalAddress();
    String advertised =
        Utils.formatAddress(
            everywhere
                ? InetAddress.getLocalHost().getCanonicalHostName()
                : address.getHostString(),
            port);
    String controller = "127.0.0.1:" + controllerPort;
    String data = directory.toAbsolutePath().toString();

    Map<String, Object> config = loneNode();
    config.put("log.dirs", data);
    config.put("controller.quorum.voters", NODE + "@" + controller);
    config.put(
        "listeners",
        "PLAINTEXT://"
            + (everywhere ? ":" + port : advertised)
            + ","
            + CONTROLLER
            + "://"
            + controller);
    config.put("advertised.listeners", "PLAINTEXT://" + advertised);
    if (!Files.exists(directory.resolve("meta.properties"))) {
      format(data);
    }
    var node = new EmbeddedBroker(new KafkaConfig(config, false), advertised);
    try {
      node.controller.startup();
      node.broker.startup();
    } catch (RuntimeException e) {
      node.close();
      throw e;
    }
    return node;
  }

  public String bootstrapServers() {
    return bootstrapServers;
  }

  /** With no second copy to fall back on, each event is synced to disk before it counts. */
  public KafkaSettings settings(String topicPrefix) {
    return settings(topicPrefix, Map.of());
  }

  public KafkaSettings settings(String topicPrefix, Map<String, String> properties) {
    return new KafkaSettings(bootstrapServers, topicPrefix, properties, 1, 1, true);
  }

  @Override
  public void close() {
    broker.shutdown();
    controller.shutdown();
    broker.awaitShutdown();
    controller.awaitShutdown();
  }

  BrokerServer server() {
    return broker;
  }

  private static Map<String, Object> loneNode() {
    Map<String, Object> config = new HashMap<>();
    config.put("process.roles", "broker,controller");
    config.put("node.id", NODE);
    config.put("controller.listener.names", CONTROLLER);
    config.put("auto.create.topics.enable", false);
    config.put("offsets.topic.num.partitions", 1);
    config.put("offsets.topic.replication.factor", "1");
    config.put("transaction.state.log.num.partitions", 1);
    config.put("transaction.state.log.replication.factor", "1");
    config.put("transaction.state.log.min.isr", 1);
    config.put("transaction.state.log.segment.bytes", 16 << 20);
    config.put("offsets.topic.segment.bytes", 16 << 20);
    // A transaction spans the stores, the outputs, the offsets and its own state. If a power loss
    // took the tail of only one, it would be half committed. Topics that exist inherit this too.
    config.put("log.flush.interval.messages", 1L);
    config.put("group.initial.rebalance.delay.ms", 0);
    // A command that follows a commit closely would otherwise wait 20 ms for its markers.
    config.put("add.partitions.to.txn.retry.backoff.ms", 2);
    // A pause of the JVM must not end that wait, or the batches behind it arrive out of order.
    config.put("add.partitions.to.txn.retry.backoff.max.ms", 2_000);
    // After a crash the controller waits out the dead broker's session before it admits the new
    // one.
    config.put("broker.session.timeout.ms", 2_000);
    config.put("broker.heartbeat.interval.ms", 500);
    // Or the controller syncs an empty record to disk twice a second.
    config.put("metadata.max.idle.interval.ms", 0);
    // A crash is followed by a scan of each open segment, which is 1 GB by default.
    config.put("log.segment.bytes", 64 << 20);
    // A trim frees the disk only at the next of these checks.
    config.put("log.retention.check.interval.ms", 10_000L);
    config.put("log.cleaner.dedupe.buffer.size", 8L << 20);
    config.put("num.network.threads", 2);
    config.put("num.io.threads", 4);
    config.put("background.threads", 2);
    config.put("group.coordinator.threads", 1);
    return config;
  }

  private static void format(String directory) throws IOException {
    Formatter formatter =
        new Formatter()
            .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
            .setNodeId(NODE)
            .setClusterId(Uuid.randomUuid().toString())
            .setControllerListenerName(CONTROLLER)
            .setMetadataLogDirectory(directory)
            .addDirectory(directory);
    try {
      formatter.run();
    } catch (Exception e) {
      throw new IOException("Cannot prepare " + directory + " for Kafka: " + e.getMessage(), e);
    }
  }
}
