package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The shipped alert rules and dashboard. */
final class Monitoring {
  static final Path ALERTS = Testbed.ROOT.resolve("deploy/helm/runnel/files/alerts.yaml");

  private static final Path DASHBOARD = ALERTS.resolveSibling("dashboard.json");
  private static final Pattern METRIC = Pattern.compile("(runnel_\\w+)(\\{.*?})?");
  private static final Pattern LABELS = Pattern.compile("by \\(([^)]*)\\)|(\\w+)(?:=~|!=|=)\"");
  private static final Set<String> FROM_PROMETHEUS = Set.of("namespace", "job");

  private Monitoring() {}

  static List<JsonNode> alerts() {
    return YAMLMapper.shared().readTree(ALERTS).at("/groups/0/rules").valueStream().toList();
  }

  static List<String> dashboardQueries() {
    return JsonMapper.shared().readTree(DASHBOARD).findValuesAsString("expr");
  }

  /** Every metric that they query is in the scrape, with each label that they use on it. */
  static void assertServedBy(String scrape) {
    List<String> queries = new ArrayList<>(dashboardQueries());
    alerts().forEach(alert -> queries.add(alert.path("expr").asString()));
    for (String query : queries) {
      List<String> grouping = labelsIn(query.replaceAll("\\{.*?}", ""));
      assertThat(METRIC.matcher(query).results())
          .isNotEmpty()
          .allSatisfy(
              found -> {
                List<String> labels = new ArrayList<>(grouping);
                labels.addAll(labelsIn(found.group()));
                assertThat(
                        scrape
                            .lines()
                            .filter(
                                line ->
                                    line.startsWith(found.group(1) + "{")
                                        || line.startsWith(found.group(1) + " ")))
                    .as("%s with the labels %s", found.group(1), labels)
                    .anyMatch(
                        line ->
                            labels.stream()
                                .allMatch(label -> line.matches(".*[{,]" + label + "=.*")));
              });
    }
  }

  private static List<String> labelsIn(String text) {
    return LABELS
        .matcher(text)
        .results()
        .flatMap(
            found ->
                Stream.of(Objects.requireNonNullElse(found.group(1), found.group(2)).split(", ")))
        .filter(label -> !FROM_PROMETHEUS.contains(label))
        .toList();
  }
}
