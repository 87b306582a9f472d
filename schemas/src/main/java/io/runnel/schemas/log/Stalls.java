package io.runnel.schemas.log;

import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What one role is waiting at, such as records in a later release's format. Safe from any thread.
 */
@Internal
public final class Stalls {
  /** A gauge of {@link #gauge}, with the label {@code role}. */
  public static final String METRIC = "runnel.stalled";

  private static final Logger LOG = LoggerFactory.getLogger(Stalls.class);

  private final String role;
  private final Map<String, Finding> faults = new ConcurrentSkipListMap<>();

  public Stalls(String role) {
    this.role = role;
  }

  /** The place completes "The actuator has stalled at". */
  public void begin(String key, String place) {
    begin(key, atNewerFormat(role, place));
  }

  public void begin(String key, Finding fault) {
    if (faults.put(key, fault) == null && faults.size() == 1) {
      LOG.error("{} {}", fault.message(), fault.fix());
    }
  }

  public void end(String key) {
    faults.remove(key);
  }

  public boolean hasKeyStartingWith(String prefix) {
    return faults.keySet().stream().anyMatch(key -> key.startsWith(prefix));
  }

  public int gauge() {
    return faults.isEmpty() ? 0 : 1;
  }

  public Optional<Finding> finding() {
    return faults.values().stream().findFirst();
  }

  public static Finding atNewerFormat(String role, String place) {
    return Finding.fault(
        role,
        "The %s has stalled at %s, whose format is newer than this release reads. Nothing is lost."
            .formatted(role, place),
        "Upgrade this process."
            + (role.equals("scaler")
                ? " If no Runnel wrote the record, start it with --set-aside PARTITION:OFFSET."
                : ""));
  }
}
