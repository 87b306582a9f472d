package io.runnel.schemas;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

@Doc("A runner scale set's identity. All of it is in lower case, as GitHub ignores case.")
public record SetId(
    Scope scope, @Doc("Null for the default group.") @Nullable String group, String name) {

  public static SetId of(Scope scope, @Nullable String group, String name) {
    boolean usual =
        group == null || group.equalsIgnoreCase("default") || scope.kind() == Scope.Kind.REPOSITORY;
    return new SetId(
        new Scope(scope.kind(), scope.name().toLowerCase(Locale.ROOT)),
        group == null || usual ? null : group.toLowerCase(Locale.ROOT),
        name.toLowerCase(Locale.ROOT));
  }

  /** Such as acme/builders, enterprises/acme/builders or, in a group, acme/builders@gpu. */
  @Override
  public String toString() {
    return (scope.kind() == Scope.Kind.ENTERPRISE ? "enterprises/" : "")
        + scope.name()
        + "/"
        + name
        + (group == null ? "" : "@" + group);
  }
}
