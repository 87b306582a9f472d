package io.runnel.schemas.event;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Since;

@Since(2)
@Doc("An ingest replica has taken over the fleet, and must be told which scale sets to listen to.")
public record ListenerStarted() implements Event.Input {}
