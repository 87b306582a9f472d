package io.runnel.scaler;

import io.runnel.schemas.Internal;
import io.runnel.schemas.wire.Wire;
import java.util.Set;

/**
 * What an operator may tell a scaler.
 *
 * @param maxFormat the newest format that a fleet may be raised to
 * @param setAside events that name an unknown schema, and that no Runnel wrote
 */
@Internal
public record ScalerOptions(int maxFormat, Set<Place> setAside) {
  public static final ScalerOptions DEFAULTS = new ScalerOptions(Wire.FORMAT, Set.of());

  /** In the events topic. */
  public record Place(int partition, long offset) {}
}
