package io.runnel.schemas.log;

import io.runnel.schemas.Internal;
import io.runnel.schemas.event.Event;
import java.util.concurrent.CompletableFuture;

/** Where a service appends events. */
public interface Events {
  /**
   * Never blocks, and keeps the order of one thread's calls. The result completes once the event is
   * durable. It fails if that could not be confirmed; the event may then still have been stored.
   */
  CompletableFuture<Void> append(String fleet, Event.Input input);

  /** Fields that came after this format are left out, and later kinds of event are refused. */
  @Internal
  default FleetFormat format(String fleet) {
    return FleetFormat.NEWEST;
  }

  /** Takes news of a fleet's format. */
  @Internal
  default void learn(String fleet, FleetFormat format) {}
}
