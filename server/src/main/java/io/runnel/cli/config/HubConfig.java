package io.runnel.cli.config;

import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problem;
import io.runnel.schemas.Internal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The clusters that may join this Runnel's hub.
 *
 * @param tls null if the port speaks plain HTTP
 */
@Internal
public record HubConfig(List<Cluster> clusters, @Nullable Tls tls) {
  static final HubConfig NONE = new HubConfig(List.of(), null);

  /**
   * One cluster.
   *
   * @param token holds any number of tokens, one on each line
   * @param scopes empty for any
   */
  public record Cluster(String name, Secret token, List<String> scopes) {
    public List<String> tokens() {
      return token.get().lines().map(String::strip).filter(line -> !line.isEmpty()).toList();
    }
  }

  static HubConfig read(Node hub, Values values, List<Problem> warnings) {
    hub.only("clusters", "tls");
    List<Cluster> clusters = new ArrayList<>();
    for (Node item : hub.get("clusters").items()) {
      item.only("name", "token", "scopes");
      Cluster cluster =
          new Cluster(
              values.as(item.get("name").required(), Forms::name, ""),
              values.revocable(item.get("token").required()),
              values.scopes(item));
      if (cluster.tokens().isEmpty()) {
        warnings.add(
            item.get("token")
                .here(
                    "The token of cluster "
                        + cluster.name()
                        + " is missing or empty, so it cannot join."));
      }
      for (Cluster earlier : clusters) {
        if (earlier.name().equalsIgnoreCase(cluster.name())) {
          item.get("name").problem("names " + cluster.name() + " again. List each cluster once.");
        } else if (!Collections.disjoint(earlier.tokens(), cluster.tokens())) {
          item.get("token")
              .problem("is also the token of " + earlier.name() + ". Give each cluster its own.");
        }
      }
      clusters.add(cluster);
    }
    return new HubConfig(clusters, Tls.read(hub.get("tls"), values));
  }
}
