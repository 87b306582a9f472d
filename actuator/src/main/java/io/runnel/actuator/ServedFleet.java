package io.runnel.actuator;

import io.runnel.actuator.pool.FleetReach;
import io.runnel.github.GitHub;
import io.runnel.schemas.Scope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A fleet, as far as an actuator needs to know it.
 *
 * @param namespaces those that may declare its pools; empty for all
 * @param github null without credentials, which only pools with a template need
 */
public record ServedFleet(String name, List<Namespace> namespaces, @Nullable GitHub github)
    implements FleetReach {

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
            .anyMatch(
                it ->
                    it.scopes().isEmpty() || it.scopes().stream().anyMatch(g -> admits(g, scope)));
  }

  private static boolean admits(String granted, Scope scope) {
    String name = scope.name();
    if (scope.kind() == Scope.Kind.ENTERPRISE) {
      return granted.equalsIgnoreCase("enterprises/" + name);
    }
    return granted.equalsIgnoreCase(name) || granted.equalsIgnoreCase(name.split("/", 2)[0]);
  }
}
