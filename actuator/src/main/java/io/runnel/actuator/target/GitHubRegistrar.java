package io.runnel.actuator.target;

import io.runnel.github.GitHub;
import io.runnel.github.Priority;
import io.runnel.github.scalesets.ScaleSets;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A registrar that asks GitHub itself. It remembers ids, so it is worth keeping. */
@Internal
public sealed interface GitHubRegistrar extends Registrar permits RestRegistrar, SetRegistrar {
  static GitHubRegistrar of(GitHub github, Scope scope, @Nullable SetId set) {
    return set == null
        ? new RestRegistrar(github.runners(scope))
        : new SetRegistrar(new ScaleSets(github, scope), set);
  }

  /** Of any runner of the scope. Empty only if it has gone. */
  Optional<String> nameOf(long id, Priority priority);
}
