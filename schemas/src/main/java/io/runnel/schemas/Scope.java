package io.runnel.schemas;

import java.util.Locale;

@Doc("Where a pool's runners are registered.")
public record Scope(
    Kind kind, @Doc("owner/name, an organization or an enterprise's slug.") String name) {
  @Doc("Narrowest first.")
  public enum Kind {
    REPOSITORY,
    ORGANIZATION,
    ENTERPRISE
  }

  /** As the configuration spells it: acme, or enterprises/acme-inc. */
  @Internal
  public String owner() {
    return kind == Kind.ENTERPRISE ? "enterprises/" + name : name.split("/", 2)[0];
  }

  @Override
  public String toString() {
    return kind.name().toLowerCase(Locale.ROOT) + " " + name;
  }
}
