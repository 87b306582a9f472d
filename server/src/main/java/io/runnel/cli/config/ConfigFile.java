package io.runnel.cli.config;

import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problem;
import io.runnel.actuator.yaml.Problems;
import io.runnel.actuator.yaml.YamlFile;
import io.runnel.audit.report.CostCenter;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Timing;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the configuration file. */
public final class ConfigFile {
  private static final int MAX_PARTITIONS = 1_000;
  private static final int MAX_REPLICAS = 15;

  private final Values values;
  private final Map<String, String> environment;
  private final List<Problem> warnings = new ArrayList<>();

  private ConfigFile(Path file, Map<String, String> environment) {
    this(new Values(file, environment, false), environment);
  }

  private ConfigFile(Values values, Map<String, String> environment) {
    this.values = values;
    this.environment = environment;
  }

  /** Throws {@link InvalidFiles} with every problem. */
  public static Config read(Path file, Map<String, String> environment) {
    return strictly(problems -> read(file, environment, problems));
  }

  /** The result means nothing if there are problems. */
  public static Config read(Path file, Map<String, String> environment, Problems problems) {
    return read(file, YamlFile.read(file, problems), environment);
  }

  /** For a file that was read already. Problems go where those of its documents do. */
  @Internal
  public static Config read(Path file, List<Node> documents, Map<String, String> environment) {
    return only(documents).map(new ConfigFile(file, environment)::config).orElse(Config.DEFAULTS);
  }

  /** Checks the configuration in the chart's values. The result is not one to run with. */
  @Internal
  public static Config readFromChart(Path file, Node values) {
    return new ConfigFile(new Values(file, Map.of(), true), Map.of()).config(values.get("config"));
  }

  /** Reads admin.token alone, so that a client needs none of the server's other secrets. */
  public static Optional<Secret> adminToken(Path file, Map<String, String> environment) {
    return strictly(
        problems ->
            only(YamlFile.read(file, problems)).map(new ConfigFile(file, environment)::adminToken));
  }

  /** Reads costCenters alone, so that whoever makes the bill needs none of the secrets. */
  @Internal
  public static List<CostCenter> costCenters(Path file, Map<String, String> environment) {
    return strictly(
        problems ->
            only(YamlFile.read(file, problems))
                .map(
                    root ->
                        HistorySection.costCenters(
                            root.get("costCenters"), new Values(file, environment, false)))
                .orElse(List.of()));
  }

  private static <T> T strictly(Function<Problems, T> reader) {
    Problems problems = new Problems();
    T result = reader.apply(problems);
    if (!problems.isEmpty()) {
      throw new InvalidFiles(problems.list());
    }
    return result;
  }

  private static Optional<Node> only(List<Node> documents) {
    if (documents.size() > 1) {
      documents
          .get(1)
          .problem("is the second in its file, and a configuration has only one. Join them.");
    }
    return documents.stream().findFirst();
  }

  private Config config(Node root) {
    root.only("kafka", "admin", "fleets", "timing", "hub", "history", "costCenters");
    Config.Kafka kafka = kafka(root.get("kafka"));
    Secret adminToken = adminToken(root);
    return new Config(
        kafka,
        adminToken,
        fleets(root.get("fleets")),
        timing(root.get("timing")),
        warnings,
        HubConfig.read(root.get("hub"), values, warnings),
        HistorySection.retention(root.get("history"), values),
        HistorySection.costCenters(root.get("costCenters"), values),
        AdminConfig.read(root.get("admin"), adminToken, values));
  }

  private @Nullable Secret adminToken(Node root) {
    Node admin = root.get("admin").only("token", "generatedTokenFile", "readers", "tls");
    Secret token = values.secret(admin.get("token"));
    if (token == null) {
      return values.as(
          admin.get("generatedTokenFile"), path -> Secret.generatedIn(values.path(path)));
    }
    // A header cannot carry the newline that a variable made from a Secret often ends with.
    return token == null ? null : new Secret(() -> token.get().strip());
  }

  private Config.Kafka kafka(Node kafka) {
    kafka.only(
        "bootstrapServers",
        "topicPrefix",
        "properties",
        "partitions",
        "replicationFactor",
        "create",
        "schemaRegistry");
    Map<String, String> properties = new LinkedHashMap<>();
    for (String key : kafka.get("properties").keys()) {
      String value = values.text(kafka.get("properties").get(key).required());
      if (value != null) {
        properties.put(key, value);
      }
    }
    Node servers = kafka.get("bootstrapServers");
    return new Config.Kafka(
        servers.json().isArray() && !servers.json().isEmpty()
            ? String.join(",", values.list(servers, Forms::servers))
            : values.as(servers, Forms::servers),
        values.as(kafka.get("topicPrefix"), Forms::topicPrefix),
        properties,
        values.as(
            kafka.get("partitions"),
            text -> (int) Forms.number(text, MAX_PARTITIONS),
            Config.Kafka.DEFAULTS.partitions()),
        values.as(kafka.get("replicationFactor"), text -> (int) Forms.number(text, MAX_REPLICAS)),
        kafka.get("create").flag(true),
        RegistryConfig.read(kafka.get("schemaRegistry"), values, warnings));
  }

  private List<FleetConfig> fleets(Node list) {
    FleetSection section = new FleetSection(values, environment, warnings);
    List<Node> items = list.items();
    List<FleetConfig> fleets = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Node item : items) {
      FleetConfig fleet = section.read(item);
      if (!fleet.name().isEmpty() && !names.add(fleet.name().toLowerCase(Locale.ROOT))) {
        item.get("name")
            .problem("is \"" + fleet.name() + "\", like an earlier fleet's. Give each its own.");
      }
      if (items.size() > 1 && item.get("namespaces").items().isEmpty()) {
        item.get("namespaces")
            .problem(
                "is required when there are several fleets: list those that may declare this one's pools.");
      }
      fleets.add(fleet);
    }
    return fleets;
  }

  private Timing timing(Node timing) {
    timing.only(
        "clusterTimeout",
        "unschedulableTimeout",
        "overdueAfter",
        "jobCheckInterval",
        "runnerStartTimeout",
        "cleanupAfter",
        "adoptionHold");
    Timing usual = Timing.DEFAULTS;
    return new Timing(
        values.as(timing.get("clusterTimeout"), Forms::period, usual.clusterTimeout()),
        values.as(
            timing.get("unschedulableTimeout"), Forms::duration, usual.unschedulableTimeout()),
        values.as(timing.get("overdueAfter"), Forms::period, usual.overdueAfter()),
        values.as(timing.get("jobCheckInterval"), Forms::period, usual.jobCheckInterval()),
        values.as(timing.get("runnerStartTimeout"), Forms::period, usual.runnerStartTimeout()),
        values.as(timing.get("cleanupAfter"), Forms::duration, usual.cleanupAfter()),
        values.as(timing.get("adoptionHold"), Forms::duration, usual.adoptionHold()));
  }
}
