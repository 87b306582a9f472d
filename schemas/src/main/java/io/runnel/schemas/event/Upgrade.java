package io.runnel.schemas.event;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Since;

@Since(2)
@Doc("Every scaler reads this format, so the fleet's records may use it from now on.")
public record Upgrade(int format) implements Event.Input {}
