package io.runnel.ingest;

import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.FleetFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A log in memory, which can be down or slow to confirm. */
final class MemoryEvents implements Events {
  record Appended(String fleet, Event.Input input) {}

  final List<Appended> appended = Collections.synchronizedList(new ArrayList<>());
  volatile boolean down;
  volatile FleetFormat format = FleetFormat.NEWEST;
  volatile CompletableFuture<Void> confirmation = CompletableFuture.completedFuture(null);

  @Override
  public CompletableFuture<Void> append(String fleet, Event.Input input) {
    if (down) {
      return CompletableFuture.failedFuture(new IOException("no broker"));
    }
    appended.add(new Appended(fleet, input));
    return confirmation;
  }

  @Override
  public FleetFormat format(String fleet) {
    return format;
  }

  <T> List<T> all(Class<T> type) {
    return List.copyOf(appended).stream()
        .map(Appended::input)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  List<JobUpdate> updates() {
    return all(JobUpdate.class);
  }
}
