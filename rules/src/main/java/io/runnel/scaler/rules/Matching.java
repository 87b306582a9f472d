package io.runnel.scaler.rules;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.RunnerGroup;
import io.runnel.schemas.Scope;
import io.runnel.schemas.state.Groups;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether a pool could run a job, and why not. All names compare ignoring case. */
final class Matching {
  private static final int LABELS_NAMED = 5;

  private Matching() {}

  /** A job with no labels asked for a runner group alone, and GitHub does not say which. */
  static boolean matches(PoolSpec pool, Demand demand, @Nullable Groups groups) {
    if (demand.set() != null) {
      return demand.set().equals(pool.set());
    }
    return !demand.labels().isEmpty()
        && demand.labels().stream().allMatch(label -> has(pool, label))
        && refusal(pool, demand, groups) == null;
  }

  /** Only for a pool that does not match. */
  static Miss miss(PoolLoad pool, Demand demand, @Nullable Groups groups) {
    if (demand.set() != null) {
      return new Miss(pool.id(), true, 0, "does not serve the scale set " + demand.set());
    }
    List<String> lacking =
        demand.labels().stream().filter(label -> !has(pool.spec(), label)).distinct().toList();
    String refusal = refusal(pool.spec(), demand, groups);
    List<String> why = new ArrayList<>();
    if (refusal != null) {
      why.add(refusal);
    }
    if (!lacking.isEmpty()) {
      why.add((lacking.size() == 1 ? "lacks the label " : "lacks the labels ") + name(lacking));
    }
    return new Miss(pool.id(), refusal != null, lacking.size(), String.join(", and ", why));
  }

  /** Whether a runner registered in this scope could have taken a job of this repository. */
  static boolean couldServe(PoolSpec pool, Demand demand) {
    Scope scope = pool.scope();
    return scope == null
        || (demand.set() != null && demand.set().equals(pool.set()))
        || covers(scope, demand)
        || (scope.kind() == Scope.Kind.ENTERPRISE && demand.enterprise() == null);
  }

  static String name(List<String> labels) {
    String first = String.join(", ", labels.subList(0, Math.min(LABELS_NAMED, labels.size())));
    return labels.size() > LABELS_NAMED
        ? first + " and " + (labels.size() - LABELS_NAMED) + " more"
        : first;
  }

  private static boolean has(PoolSpec pool, String label) {
    return pool.labels().contains(Demand.lower(label));
  }

  private static @Nullable String refusal(PoolSpec pool, Demand demand, @Nullable Groups groups) {
    Scope scope = pool.scope();
    if (scope == null) {
      return "has no known scope";
    }
    boolean listed = pool.repositories().stream().anyMatch(demand.repository()::equalsIgnoreCase);
    // GitHub's REST API names no enterprise, so there the pool's own list stands in for it.
    if (!covers(scope, demand) && !(listed && couldServe(pool, demand))) {
      return "serves only the " + scope;
    }
    if (!listed && !pool.repositories().isEmpty()) {
      return "does not list the repository";
    }
    RunnerGroup group = groups == null ? null : groupOf(pool, scope, groups);
    return group == null || admits(group, demand)
        ? null
        : "is in the runner group " + group.name() + ", which does not admit the repository";
  }

  private static boolean covers(Scope scope, Demand demand) {
    return scope
        .name()
        .equalsIgnoreCase(
            switch (scope.kind()) {
              case REPOSITORY -> demand.repository();
              case ORGANIZATION -> demand.owner();
              case ENTERPRISE -> demand.enterprise();
            });
  }

  /** Null for a group that GitHub has not listed: in doubt, the pool matches. */
  private static @Nullable RunnerGroup groupOf(PoolSpec pool, Scope scope, Groups groups) {
    if (scope.kind() == Scope.Kind.REPOSITORY) {
      return null;
    }
    return groups.groups().stream()
        .filter(group -> group.inherited() == (scope.kind() == Scope.Kind.ENTERPRISE))
        .filter(
            group ->
                pool.group() == null
                    ? group.isDefault()
                    : group.name().equalsIgnoreCase(pool.group()))
        .findFirst()
        .orElse(null);
  }

  private static boolean admits(RunnerGroup group, Demand demand) {
    if (demand.publicRepository() && !group.allowsPublicRepositories()) {
      return false;
    }
    return switch (group.visibility()) {
      case ALL -> true;
      case PRIVATE -> !demand.publicRepository();
      case SELECTED -> group.repositories().contains(demand.repository());
    };
  }

  /** How far a pool is from matching. */
  record Miss(PoolId pool, boolean refused, int labelsLacking, String why) {
    static final Comparator<Miss> NEAREST_FIRST =
        Comparator.comparing(Miss::refused)
            .thenComparingInt(Miss::labelsLacking)
            .thenComparing(Miss::pool);
  }
}
