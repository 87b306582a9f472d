package io.runnel.actuator;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.pool.Additions;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Ref;
import io.runnel.schemas.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Asks the API server whether the actuator may do what its pools will need. */
final class Permissions {
  private record Need(String namespace, String verb, Kind kind, String subresource) {
    @Override
    public String toString() {
      return verb
          + " "
          + kind.plural()
          + (subresource.isEmpty() ? "" : "/" + subresource)
          + " in "
          + namespace;
    }
  }

  /** What a pool scales without, and what it then lacks. */
  private record Extra(Kind kind, String subresource, List<String> verbs, String loss) {
    Stream<Need> of(Declaration pool) {
      return kind == Kind.DISRUPTION_BUDGET && !pool.ownsPods()
          ? Stream.empty()
          : verbs.stream().map(verb -> new Need(pool.namespace(), verb, kind, subresource));
    }
  }

  private static final List<Extra> EXTRAS =
      List.of(
          new Extra(
              Kind.DISRUPTION_BUDGET,
              "",
              List.of("list", "watch"),
              "a budget that is deleted stays away until Runnel restarts"),
          new Extra(
              Kind.EVENT, "", List.of("list"), "it cannot always say why a pod is not starting"),
          new Extra(Kind.POD, "log", List.of("get"), "it cannot quote a runner that has crashed"));

  private static final String FIX = "Grant these to Runnel's ServiceAccount.";

  private Permissions() {}

  /** A review is a POST, but stores nothing. */
  static Finding check(Api api, List<Declaration> pools) {
    Api asking = api.writingWhile(() -> true);
    try {
      List<String> lacks = new ArrayList<>();
      String needed = missing(asking, pools.stream().flatMap(Permissions::needs));
      if (!needed.isEmpty()) {
        lacks.add("The actuator may not " + needed + ".");
      }
      for (Extra extra : EXTRAS) {
        String missing = missing(asking, pools.stream().flatMap(extra::of));
        if (!missing.isEmpty()) {
          lacks.add("The actuator may not " + missing + ", so " + extra.loss() + ".");
        }
      }
      if (lacks.isEmpty()) {
        return Finding.ok("RBAC", "The actuator may make every write that its pools need.");
      }
      return needed.isEmpty()
          ? Finding.warning("RBAC", String.join(" ", lacks), FIX)
          : Finding.fault("RBAC", String.join(" ", lacks), FIX);
    } catch (ApiException e) {
      return Finding.warning(
          "RBAC",
          String.valueOf(e.getMessage()),
          "Check the permissions with kubectl auth can-i --list.");
    }
  }

  private static String missing(Api api, Stream<Need> needs) {
    return needs
        .distinct()
        .filter(need -> !isAllowed(api, need))
        .map(Need::toString)
        .collect(Collectors.joining(", "));
  }

  private static Stream<Need> needs(Declaration pool) {
    String in = pool.namespace();
    List<Need> needs = new ArrayList<>(List.of(new Need(in, "create", Kind.EVENT, "")));
    Ref target = pool.target();
    if (pool.kind() == Kind.HRA) {
      needs.add(new Need(in, "patch", Kind.HRA, ""));
      return needs.stream();
    }
    needs.add(new Need(in, "patch", Kind.RUNNER_POOL, "status"));
    if (target != null) {
      needs.add(new Need(in, "patch", target.kind(), target.kind().isArcTarget() ? "" : "scale"));
      if (target.kind() == Kind.DEPLOYMENT) {
        needs.add(new Need(in, "patch", Kind.POD, ""));
      }
    } else {
      needs.addAll(each(in, Kind.POD, "get", "create", "patch", "delete"));
      needs.addAll(each(in, Kind.SECRET, "create", "list", "delete"));
      needs.addAll(each(in, Kind.CONFIG_MAP, "get", "create", "patch", "delete"));
      needs.addAll(each(in, Kind.DISRUPTION_BUDGET, "create", "patch"));
      if (Additions.of(pool).needsAccount()) {
        Stream.of(Kind.SERVICE_ACCOUNT, Kind.ROLE, Kind.ROLE_BINDING)
            .forEach(kind -> needs.addAll(each(in, kind, "get", "create", "patch")));
      }
    }
    return needs.stream();
  }

  private static List<Need> each(String namespace, Kind kind, String... verbs) {
    return Stream.of(verbs).map(verb -> new Need(namespace, verb, kind, "")).toList();
  }

  private static boolean isAllowed(Api api, Need need) {
    Map<String, String> attributes =
        Map.of(
            "namespace", need.namespace(),
            "verb", need.verb(),
            "group", need.kind().group(),
            "resource", need.kind().plural(),
            "subresource", need.subresource());
    Map<String, ?> review =
        Map.of(
            "apiVersion",
            Kind.ACCESS_REVIEW.apiVersion(),
            "kind",
            Kind.ACCESS_REVIEW.toString(),
            "spec",
            Map.of("resourceAttributes", attributes));
    return api.create(Kind.ACCESS_REVIEW, "", review).at("/status/allowed").asBoolean(false);
  }
}
