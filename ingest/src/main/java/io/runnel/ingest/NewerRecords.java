package io.runnel.ingest;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.schemas.Finding;
import io.runnel.schemas.log.Stalls;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * The requests and cursors of a later release that this replica has met. They alert while it owns
 * their fleet, and are remembered afterwards, so that the fleet is not handed back and forth.
 */
final class NewerRecords {
  /** The source is the requests topic, or the hook of a cursor. */
  private record Obstacle(String fleet, String source) {
    String key() {
      return fleet + "/" + source;
    }
  }

  private final Stalls stalls = new Stalls("ingest");
  private final Set<Obstacle> obstacles = new HashSet<>();
  private boolean news;

  NewerRecords(MeterRegistry meters) {
    Gauge.builder(Stalls.METRIC, stalls::gauge).tag("role", "ingest").register(meters);
  }

  synchronized void met(String fleet, String source, String place) {
    Obstacle obstacle = new Obstacle(fleet, source);
    news |= obstacles.add(obstacle);
    stalls.begin(obstacle.key(), place);
  }

  synchronized void passed(String fleet, String source) {
    Obstacle obstacle = new Obstacle(fleet, source);
    obstacles.remove(obstacle);
    stalls.end(obstacle.key());
  }

  synchronized void released(String fleet) {
    obstacles.stream()
        .filter(obstacle -> obstacle.fleet().equals(fleet))
        .forEach(obstacle -> stalls.end(obstacle.key()));
  }

  synchronized boolean blocks(String fleet) {
    return obstacles.stream().anyMatch(obstacle -> obstacle.fleet().equals(fleet));
  }

  /** Whether one has been met since this was last asked. */
  synchronized boolean hasNews() {
    boolean had = news;
    news = false;
    return had;
  }

  Optional<Finding> finding(String fleet) {
    return stalls.finding().filter(fault -> stalls.hasKeyStartingWith(fleet + "/"));
  }
}
