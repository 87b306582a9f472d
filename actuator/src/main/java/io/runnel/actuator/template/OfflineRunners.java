package io.runnel.actuator.template;

import io.runnel.actuator.target.Registrar;
import io.runnel.actuator.work.Agenda;
import io.runnel.github.Runners;
import io.runnel.schemas.Scope;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One fleet's lists of offline registrations, shared by its pools to spare GitHub's quota. */
public final class OfflineRunners {

  private record Listing(Instant at, List<Runners.Registration> offline) {}

  private final Map<Scope, Listing> listings = new HashMap<>();

  /** A list that was begun no earlier than the given time. */
  synchronized List<Runners.Registration> since(
      Instant oldest, Scope scope, Registrar registrar, Agenda agenda) {
    Listing listing = listings.get(scope);
    if (listing == null || listing.at().isBefore(oldest)) {
      listing = new Listing(agenda.now(), registrar.listOffline());
      listings.put(scope, listing);
    }
    return listing.offline();
  }
}
