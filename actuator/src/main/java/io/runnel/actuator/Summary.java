package io.runnel.actuator;

import io.runnel.actuator.pool.Declaration;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.command.Command;
import org.jspecify.annotations.Nullable;

/**
 * How a pool fared in its last pass.
 *
 * @param fleet null for a manifest that is refused, and so is no pool
 * @param size the target's, as found
 * @param order null while the pool holds
 */
@Internal
public record Summary(
    Declaration pool,
    @Nullable String fleet,
    int size,
    int observed,
    Command.@Nullable Scale order,
    @Nullable Trouble trouble,
    @Nullable String overwritten) {

  static final String OVERWRITTEN_FIX =
      "Leave replicas and capacityReservations out of Git, and turn off any other autoscaler, ARC's webhook server included.";

  static Summary refused(Declaration manifest) {
    return new Summary(manifest, null, 0, 0, null, manifest.trouble(), null);
  }
}
