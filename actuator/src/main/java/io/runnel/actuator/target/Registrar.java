package io.runnel.actuator.target;

import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Registers and removes the runners of one scope. Its calls block, and throw GitHubException. */
@Internal
public interface Registrar {
  /** Picks among the registrars that one pool may use. Null if it has no credentials there. */
  interface Choice {
    /** Where the pool registers now. */
    @Nullable Registrar of(PoolSpec pool);

    /** Goes by the pod's own annotations, since its pool may have changed or gone. */
    @Nullable Registrar of(RunnerPod pod);
  }

  /** Where all of a fleet's registrars come from: GitHub, or a hub. */
  interface Source {
    Registrar at(Scope scope, @Nullable SetId set);
  }

  /** The group and the labels count only outside a scale set. */
  Runners.JitResult register(String name, @Nullable String group, List<String> labels);

  Optional<Runners.Registration> find(String name, Priority priority);

  /** Those that are offline and have no job. For a scale set, those of all sets in its scope. */
  List<Runners.Registration> listOffline();

  /** The names of a scale set's runners that are known to have no job, whoever made them. */
  default List<String> listFree() {
    return List.of();
  }

  /** Whether a scale set that already stood when the runner was made no longer has it. */
  default boolean hasDropped(String name, Instant made) {
    return false;
  }

  /** Throws unless the credentials can see the runners. */
  void confirmAccess(Priority priority);

  /** The bare call behind {@link #remove}. Its NOT_FOUND may only mean that access is gone. */
  Runners.Removal tryRemove(long id, Priority priority);

  /** Only BUSY forbids deleting the pod, since NOT_FOUND is confirmed. */
  default Runners.Removal remove(long id, Priority priority) {
    Runners.Removal removal = tryRemove(id, priority);
    if (removal == Runners.Removal.NOT_FOUND) {
      confirmAccess(priority);
    }
    return removal;
  }
}
