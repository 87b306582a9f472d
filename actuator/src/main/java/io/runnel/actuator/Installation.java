package io.runnel.actuator;

import static java.util.Objects.requireNonNull;

import io.runnel.actuator.link.Link;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * What all of an actuator's pools share.
 *
 * @param name the topic prefix, which tells this installation's Lease and anchors from another's
 * @param leading whether this actuator reports, and writes unless it is a dry run
 */
record Installation(
    String name,
    ActuatorOptions options,
    List<ServedFleet> fleets,
    Map<String, Link> links,
    Map<String, Targets> targets,
    Threads threads,
    BooleanSupplier leading) {

  Link link(ServedFleet fleet) {
    return requireNonNull(links.get(fleet.name()));
  }

  Targets targets(ServedFleet fleet) {
    return requireNonNull(targets.get(fleet.name()));
  }

  boolean mayWrite() {
    return !options.dryRun() && leading.getAsBoolean();
  }

  /** The namespaces to watch; one empty name stands for all. */
  Set<String> namespaces() {
    return fleets.stream().anyMatch(fleet -> fleet.namespaces().isEmpty())
        ? Set.of("")
        : fleets.stream()
            .flatMap(fleet -> fleet.namespaces().stream())
            .map(ServedFleet.Namespace::name)
            .collect(Collectors.toCollection(TreeSet::new));
  }
}
