package io.runnel.cli.admin;

import io.runnel.audit.Wildcard;
import io.runnel.scaler.FleetView;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import io.runnel.schemas.state.Pool;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Who is calling, and so what an answer may hold.
 *
 * @param repositories each an owner or owner/name, in which * stands for any text; empty for all
 */
record Viewer(boolean isAdmin, List<String> repositories) {
  static final Viewer ADMIN = new Viewer(true, List.of());

  private static final Pattern QUOTE =
      Pattern.compile(
          "(takes (?:no jobs|at most \\d+)(?: while it recovers)?) \\(.*", Pattern.DOTALL);

  boolean seesAll() {
    return repositories.isEmpty();
  }

  boolean sees(@Nullable String repository) {
    return seesAll()
        || (repository != null
            && repositories.stream().anyMatch(given -> Wildcard.covers(given, repository)));
  }

  /** A pool is seen by those whose jobs it could take. */
  boolean sees(PoolSpec pool) {
    Scope scope = pool.scope();
    if (seesAll() || scope == null) {
      return seesAll();
    } else if (!pool.repositories().isEmpty()) {
      return pool.repositories().stream().anyMatch(this::sees);
    }
    return switch (scope.kind()) {
      case REPOSITORY -> sees(scope.name());
      case ORGANIZATION ->
          repositories.stream().anyMatch(given -> matches(given.split("/", 2)[0], scope.name()));
      case ENTERPRISE -> true;
    };
  }

  /**
   * Cuts a decision's words where they begin to quote a pool's trouble, which may name anything.
   */
  String read(String words) {
    return seesAll() ? words : QUOTE.matcher(words).replaceFirst("$1.");
  }

  List<Pool> pools(Collection<Pool> all) {
    return all.stream().filter(pool -> sees(pool.spec())).toList();
  }

  /** By the ids of today's pools, since only those have a spec to go by. */
  Predicate<String> poolsIn(FleetView view) {
    if (seesAll()) {
      return id -> true;
    }
    return pools(view.pools()).stream()
            .map(pool -> pool.id().toString())
            .collect(Collectors.toSet())
        ::contains;
  }

  private static boolean matches(String pattern, String name) {
    return Wildcard.of(pattern).matcher(name).matches();
  }
}
