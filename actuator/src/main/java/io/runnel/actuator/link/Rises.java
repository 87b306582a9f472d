package io.runnel.actuator.link;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Command.Order;
import io.runnel.schemas.command.Command.Scale;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Lets one fleet's pools grow before the scaler has committed. Whatever could take a runner away
 * waits for the commit. The transaction may abort, and a successor with other rules decide
 * otherwise, so a rise lasts only until the committed log passes its event.
 *
 * <p>Sizes are ordered by the event that caused them, and not by their place in the topic: a
 * successor writes them again, and so may a deposed scaler that does not know it yet.
 */
final class Rises {
  private record Rise(long event, int desired) {}

  private final Map<PoolId, Scale> committed = new HashMap<>();
  private final Map<PoolId, Rise> rises = new HashMap<>();
  private long committedUpTo = -1;

  /** What to obey of an order that may never be committed. */
  List<Order> early(long event, Order order) {
    if (!(order instanceof Scale scale) || event <= committedUpTo) {
      return List.of();
    }
    Scale base = committed.get(scale.pool());
    Rise last = rises.get(scale.pool());
    if (base == null
        || scale.desired() <= (last == null ? base.desired() : last.desired())
        || (last != null && event <= last.event())) {
      return List.of();
    }
    rises.put(scale.pool(), new Rise(event, scale.desired()));
    return List.of(scale.withSuspects(base.suspects()));
  }

  /** What to obey of a committed order, after the return of each rise that it has passed. */
  List<Order> committed(long event, Order order) {
    committedUpTo = Math.max(committedUpTo, event);
    List<Order> orders = new ArrayList<>();
    for (var each = rises.entrySet().iterator(); each.hasNext(); ) {
      Map.Entry<PoolId, Rise> rise = each.next();
      if (rise.getValue().event() < event) {
        orders.add(requireNonNull(committed.get(rise.getKey())));
        each.remove();
      }
    }
    if (order instanceof Command.Retire retire) {
      committed.remove(retire.pool());
      rises.remove(retire.pool());
    } else if (order instanceof Scale scale) {
      committed.put(scale.pool(), scale);
      Rise rise = rises.get(scale.pool());
      if (rise != null && event < rise.event() && scale.desired() < rise.desired()) {
        return orders;
      }
      rises.remove(scale.pool());
    }
    orders.add(order);
    return orders;
  }
}
