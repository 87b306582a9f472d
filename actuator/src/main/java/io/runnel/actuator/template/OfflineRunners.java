package io.runnel.actuator.template;

import io.runnel.actuator.target.Registrar;
import io.runnel.actuator.work.Agenda;
import io.runnel.github.Runners;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One fleet's lists of offline registrations, shared by its pools to spare GitHub's quota. */
public final class OfflineRunners {

  private record Listing(Instant at, List<Runners.Registration> offline) {}

  private record Place(@Nullable Scope scope, boolean ofSets) {}

  private final Map<Place, Listing> listings = new HashMap<>();

  /** A list that was begun no earlier than the given time. */
  synchronized List<Runners.Registration> since(
      Instant oldest, PoolSpec pool, Registrar registrar, Agenda agenda) {
    Place place = new Place(pool.scope(), pool.set() != null);
    Listing listing = listings.get(place);
    if (listing == null || listing.at().isBefore(oldest)) {
      listing = new Listing(agenda.now(), registrar.listOffline());
      listings.put(place, listing);
    }
    return listing.offline();
  }
}
