package io.runnel.cli.admin;

import static java.util.Objects.requireNonNull;

import io.runnel.cli.api.DrainOrder;
import io.runnel.cli.api.Fleets;
import io.runnel.cli.api.Json;
import io.runnel.scaler.FleetView;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.event.Drain;
import io.runnel.schemas.state.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;

/** Records an operator's order as an event in each fleet that it concerns. */
record Drains(Backend backend) {
  private static final int MAX_NAME = 100;
  private static final int MAX_REASON = 500;
  private static final String FORM =
      "Send {\"cluster\": NAME, \"draining\": true}, or \"pool\": ID in place of \"cluster\".";

  static DrainOrder read(String body) {
    try {
      DrainOrder order =
          Json.MAPPER
              .readerFor(DrainOrder.class)
              .with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
              .readValue(body);
      if (order == null
          || order.draining() == null
          || (order.cluster() == null) == (order.pool() == null)) {
        throw new Refusal(400, FORM);
      }
      return order;
    } catch (JacksonException e) {
      throw new Refusal(400, FORM);
    }
  }

  /** Returns the fleets in which the order is now durable. */
  Fleets record(DrainOrder order, List<String> fleets, String peer) {
    PoolId pool = order.pool() == null ? null : PoolId.parse(order.pool());
    String cluster = pool == null ? requireNonNull(order.cluster()) : pool.cluster();
    String subject = pool == null ? cluster : pool.toString();
    Set<String> known = new TreeSet<>();
    List<String> concerned = new ArrayList<>();
    for (String fleet : fleets) {
      FleetView view = backend.scaler().view(fleet);
      List<String> names =
          pool == null
              ? view.clusters().stream().map(Cluster::name).toList()
              : view.pools().stream().map(each -> each.id().toString()).toList();
      known.addAll(names);
      if (names.contains(subject)) {
        concerned.add(fleet);
      }
    }
    if (concerned.isEmpty()) {
      throw new Refusal(
          404,
          "There is no %s \"%s\". Known: %s."
              .formatted(
                  pool == null ? "cluster" : "pool",
                  subject,
                  known.isEmpty() ? "none" : String.join(", ", known)));
    }
    Drain drain =
        new Drain(
            cluster,
            pool,
            Boolean.TRUE.equals(order.draining()),
            who(order.by(), peer),
            why(order.reason()));
    for (String fleet : concerned) {
      try {
        backend.events().append(fleet, drain).join();
      } catch (CompletionException e) {
        throw new Refusal(
            503,
            "Kafka did not confirm the order for fleet "
                + fleet
                + ". It is safe to give it again.");
      }
    }
    return new Fleets(concerned);
  }

  private static @Nullable String why(@Nullable String reason) {
    if (reason != null && reason.length() > MAX_REASON) {
      throw new Refusal(
          400, "The reason is longer than " + MAX_REASON + " characters. Shorten it.");
    }
    return reason == null || reason.isBlank() ? null : reason.strip();
  }

  private static String who(@Nullable String claimed, String peer) {
    return claimed == null
        ? peer
        : claimed.substring(0, Math.min(claimed.length(), MAX_NAME)) + " at " + peer;
  }
}
