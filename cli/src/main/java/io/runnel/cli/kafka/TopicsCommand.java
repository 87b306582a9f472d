package io.runnel.cli.kafka;

import io.runnel.cli.command.Console;
import io.runnel.cli.command.Documents;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.ResultCommand;
import io.runnel.cli.config.Config;
import io.runnel.cli.config.Forms;
import io.runnel.schemas.Internal;
import java.util.List;
import org.apache.kafka.common.resource.PatternType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "topics",
    description = "Print the topics, their settings and each role's ACLs. It asks no broker.")
@Internal
public final class TopicsCommand extends ResultCommand {
  @Option(
      names = "--topic-prefix",
      paramLabel = "PREFIX",
      descriptionKey = "RUNNEL_TOPIC_PREFIX",
      description = "Default: that of the configuration, or runnel. Variable: RUNNEL_TOPIC_PREFIX.")
  @Nullable String topicPrefix;

  @Option(
      names = "--strimzi",
      paramLabel = "CLUSTER",
      description = "Print KafkaTopics and KafkaUsers for the Strimzi cluster of this name.")
  @Nullable String strimzi;

  @Override
  protected int run(Console console) {
    Config config = config();
    Config.Kafka kafka = config.kafka();
    String prefix = prefixOf(topicPrefix, kafka);
    // Under Strimzi its operator creates the topics, so no account needs to.
    Layout layout =
        Layout.of(
            kafka.at("", prefix),
            kafka.create() && strimzi == null,
            kafka.schemaRegistry() != null);
    if (config.history().keep() != null) {
      layout = layout.trimmed(kafka.at("", prefix));
    }
    if (strimzi != null) {
      boolean mutualTls = "SSL".equalsIgnoreCase(kafka.properties().get("security.protocol"));
      var resources =
          new Strimzi(Failure.check("--strimzi", strimzi, Forms::name), prefix, mutualTls);
      Documents.print(console, resources.resources(layout), json);
    } else if (json) {
      console.json(layout);
    } else {
      tables(console, layout);
    }
    return 0;
  }

  private static void tables(Console console, Layout layout) {
    Console.Table topics = console.table("TOPIC PARTITIONS REPLICAS SETTINGS");
    layout
        .topics()
        .forEach(
            topic ->
                topics.row(
                    topic.name(),
                    topic.partitions(),
                    topic.replicationFactor(),
                    List.copyOf(topic.settings().entrySet())));
    topics.print();
    console.blank();
    console.line(
        "If your broker refuses segment.bytes, segment.ms or the retention.ms of requests, leave it out: they are only tuning.");
    console.blank();
    Console.Table acls = console.table("ROLE RESOURCE NAME OPERATIONS");
    for (Layout.Acl acl : layout.acls()) {
      String name = acl.name() + (acl.pattern() == PatternType.PREFIXED ? " (prefix)" : "");
      acls.row(
          acl.role(),
          Layout.spelled(acl.type()),
          name,
          acl.operations().stream().map(Layout::spelled).toList());
    }
    acls.print();
    console.blank();
    console.line(
        "A process needs the ACLs of all its roles. Audit is whoever reads the log with export, replay, report or explain.");
    if (!layout.subjects().isEmpty()) {
      console.line(
          "Each of the first five topics has the subject TOPIC-value in the schema registry. --json prints their schemas.");
    }
  }
}
