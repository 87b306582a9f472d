package io.runnel.actuator;

import io.runnel.actuator.pool.FleetReach;
import io.runnel.actuator.target.GitHubRegistrar;
import io.runnel.actuator.target.Registrar;
import io.runnel.github.GitHub;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Scope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A fleet, as far as an actuator needs to know it.
 *
 * @param namespaces those that may declare its pools; empty for all
 * @param github null without credentials, which only pools with a template need
 * @param joined null unless the fleet is reached through a hub
 */
public record ServedFleet(
    String name,
    List<Namespace> namespaces,
    @Nullable GitHub github,
    @Internal @Nullable Joined joined)
    implements FleetReach {

  public ServedFleet(String name, List<Namespace> namespaces, @Nullable GitHub github) {
    this(name, namespaces, github, null);
  }

  /**
   * What a hub lets this cluster do.
   *
   * @param scopes empty for any
   * @param registrars null if the hub has no credentials for the fleet
   */
  @Internal
  public record Joined(List<String> scopes, Registrar.@Nullable Source registrars) {}

  /** Null without credentials. */
  @Internal
  public Registrar.@Nullable Source registrars() {
    if (joined != null) {
      return joined.registrars();
    }
    return github == null ? null : (scope, set) -> GitHubRegistrar.of(github, scope, set);
  }

  /**
   * A namespace, and where its pools may register runners.
   *
   * @param scopes each acme/app, acme (with its repositories) or enterprises/acme; empty for any
   */
  public record Namespace(String name, List<String> scopes) {}

  @Override
  public boolean covers(String namespace) {
    return namespaces.isEmpty() || namespaces.stream().anyMatch(it -> it.name().equals(namespace));
  }

  public boolean grants(String namespace, Scope scope) {
    return namespaces.isEmpty()
        || namespaces.stream()
            .filter(it -> it.name().equals(namespace))
            .anyMatch(it -> admits(it.scopes(), scope));
  }

  /** An empty list admits every scope. */
  @Internal
  public static boolean admits(List<String> granted, Scope scope) {
    return granted.isEmpty() || granted.stream().anyMatch(one -> admits(one, scope));
  }

  private static boolean admits(String granted, Scope scope) {
    String name = scope.name();
    if (scope.kind() == Scope.Kind.ENTERPRISE) {
      return granted.equalsIgnoreCase("enterprises/" + name);
    }
    return granted.equalsIgnoreCase(name) || granted.equalsIgnoreCase(name.split("/", 2)[0]);
  }
}
