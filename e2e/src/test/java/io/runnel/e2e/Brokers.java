package io.runnel.e2e;

import static java.time.Duration.ofMinutes;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ChildProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;

/** Kafka as real processes, each a broker and a controller, with Kafka's own time-outs. */
final class Brokers implements AutoCloseable {
  private final Path dir;
  private final Program java;
  private final List<String> addresses = new ArrayList<>();
  private final Map<Integer, ChildProcess> running = new HashMap<>();

  /** Of the version that Runnel is built with. */
  Brokers(Path dir, int count) throws Exception {
    this(dir, count, Program.java().with("JDK_JAVA_OPTIONS", QuickStart.options()), "");
  }

  /** One broker of any version, from a folder of its jars. Its groups form at once. */
  static Brokers fromJars(Path dir, Path jars) throws Exception {
    return new Brokers(
        dir, 1, Installed.java("-cp", jars + "/*"), "group.initial.rebalance.delay.ms=0\n");
  }

  private Brokers(Path dir, int count, Program java, String settings) throws Exception {
    this.dir = dir;
    this.java = java;
    List<String> controllers = Stream.generate(RunnelProcess::freeAddress).limit(count).toList();
    String voters =
        IntStream.range(0, count)
            .mapToObj(node -> node + "@" + controllers.get(node))
            .collect(Collectors.joining(","));
    String cluster = Uuid.randomUuid().toString();
    for (int node = 0; node < count; node++) {
      addresses.add(RunnelProcess.freeAddress());
      String data = dir.resolve("broker-" + node).toString();
      Files.writeString(
          Path.of(data + ".properties"),
          """
          process.roles=broker,controller
          node.id=%d
          log.dirs=%s
          listeners=PLAINTEXT://%s,CONTROLLER://%s
          controller.listener.names=CONTROLLER
          controller.quorum.voters=%s
          auto.create.topics.enable=false
          offsets.topic.num.partitions=2
          offsets.topic.replication.factor=%6$d
          transaction.state.log.num.partitions=2
          transaction.state.log.replication.factor=%6$d
          transaction.state.log.min.isr=%7$d
          log.cleaner.dedupe.buffer.size=8388608
          """
                  .formatted(
                      node,
                      data,
                      addresses.get(node),
                      controllers.get(node),
                      voters,
                      count,
                      count / 2 + 1)
              + settings);
      java.output(
          "kafka.tools.StorageTool",
          "format",
          "--cluster-id=" + cluster,
          "--config=" + data + ".properties");
      start(node);
    }
    awaitInSync();
  }

  String address() {
    return String.join(",", addresses);
  }

  void start(int node) {
    var command = java.builder("kafka.Kafka", dir.resolve("broker-" + node + ".properties"));
    running.put(node, ChildProcess.start(command, dir.resolve("broker-" + node + ".log")));
  }

  /** {@code kill -9}. */
  void kill(int node) {
    running.remove(node).close();
  }

  /** Until every broker is there and holds all that it should, so that another may be lost. */
  void awaitInSync() {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address()))) {
      await("brokers in sync")
          .atMost(ofMinutes(2))
          .pollInterval(Duration.ofMillis(500))
          .ignoreExceptions()
          .until(
              () ->
                  admin.describeCluster().nodes().get().size() == addresses.size()
                      && admin
                          .describeTopics(admin.listTopics().names().get())
                          .allTopicNames()
                          .get()
                          .values()
                          .stream()
                          .flatMap(topic -> topic.partitions().stream())
                          .allMatch(
                              partition -> partition.isr().size() == partition.replicas().size()));
    }
  }

  @Override
  public void close() {
    running.values().forEach(ChildProcess::close);
  }
}
