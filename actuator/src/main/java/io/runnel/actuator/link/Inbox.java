package io.runnel.actuator.link;

import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Command.Order;
import io.runnel.schemas.wire.UnreadableException;
import io.runnel.schemas.wire.Wire;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out what one cluster obeys of each record in the commands topic. No I/O and no locks. */
@Internal
public final class Inbox {
  /** Garbage says why a record was skipped. The fleet's link must then start anew. */
  public record Reading(
      String fleet, List<Order> orders, boolean newer, @Nullable String garbage) {}

  /** The newer keys are those whose last record has a later release's format. */
  private record Fleet(Rises rises, Set<String> newerKeys) {}

  private final String prefix;
  private final Map<String, Fleet> fleets = new HashMap<>();

  public Inbox(String cluster, Set<String> fleets) {
    this.prefix = cluster + "/";
    fleets.forEach(fleet -> this.fleets.put(fleet, new Fleet(new Rises(), new HashSet<>())));
  }

  /**
   * Null for a record that is none of this cluster's business.
   *
   * @param event the header with the offset of the event that caused it
   * @param early whether it may not have been committed
   */
  public @Nullable Reading read(String key, byte @Nullable [] value, String event, boolean early) {
    String[] parts = key.split("/", 2);
    Fleet fleet = fleets.get(parts[0]);
    if (fleet == null || parts.length < 2 || !parts[1].startsWith(prefix)) {
      return null;
    }
    try {
      Order order =
          (value == null ? Command.ofTombstone(parts[1]) : Wire.COMMAND.decode(value)).order();
      return new Reading(
          parts[0], obey(fleet, key, order, Long.parseLong(event), early), false, null);
    } catch (UnreadableException | IllegalArgumentException e) {
      if (early) {
        return null;
      } else if (Wire.isNewer(value)) {
        fleet.newerKeys().add(key);
        return new Reading(parts[0], List.of(), true, null);
      }
      // It may have replaced a size, so the one before it is no longer obeyed.
      String[] id = parts[1].split("/", -1);
      List<Order> orders =
          id.length == 3
              ? fleet.rises().committed(-1, new Command.Retire(new PoolId(id[0], id[1], id[2])))
              : List.of();
      return new Reading(parts[0], orders, false, String.valueOf(e.getMessage()));
    }
  }

  private static List<Order> obey(Fleet fleet, String key, Order order, long event, boolean early) {
    if (early) {
      return fleet.rises().early(event, order);
    }
    fleet.newerKeys().remove(key);
    // With no answer the link holds, until the scaler sends what this release reads.
    return order instanceof Command.Answer && !fleet.newerKeys().isEmpty()
        ? List.of()
        : fleet.rises().committed(event, order);
  }
}
