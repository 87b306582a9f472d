package io.runnel.schemas.log;

import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The records in a later release's format that one role is waiting at. Safe from any thread. */
@Internal
public final class Stalls {
  /** A gauge of {@link #gauge}, with the label {@code role}. */
  public static final String METRIC = "runnel.stalled";

  private static final Logger LOG = LoggerFactory.getLogger(Stalls.class);

  private final String role;
  private final Map<String, String> places = new ConcurrentSkipListMap<>();

  public Stalls(String role) {
    this.role = role;
  }

  /** The place completes "The actuator has stalled at". */
  public void begin(String key, String place) {
    if (places.put(key, place) == null && places.size() == 1) {
      finding().ifPresent(fault -> LOG.error("{} {}", fault.message(), fault.fix()));
    }
  }

  public void end(String key) {
    places.remove(key);
  }

  public boolean hasKeyStartingWith(String prefix) {
    return places.keySet().stream().anyMatch(key -> key.startsWith(prefix));
  }

  public int gauge() {
    return places.isEmpty() ? 0 : 1;
  }

  public Optional<Finding> finding() {
    return places.values().stream()
        .findFirst()
        .map(
            place ->
                Finding.fault(
                    role,
                    "The %s has stalled at %s, whose format is newer than this release reads. Nothing is lost."
                        .formatted(role, place),
                    "Upgrade this process."
                        + (role.equals("scaler")
                            ? " If no Runnel wrote the record, start it with --set-aside PARTITION:OFFSET."
                            : "")));
  }
}
