package io.runnel.schemas.event;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Since;

@Internal
@Since(2)
@Doc("Asks for the next piece of the checkpoint that is being written, or for a new checkpoint.")
public record Checkpoint(
    @Doc("None is begun if one has begun at this offset or later, so a repeat is harmless.")
        long since)
    implements Event.Input {}
