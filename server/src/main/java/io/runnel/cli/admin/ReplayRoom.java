package io.runnel.cli.admin;

import io.runnel.scaler.FleetView;
import io.runnel.schemas.Internal;
import io.runnel.schemas.state.Fleet;
import java.util.List;

/** A replay holds a whole checkpoint in the heap, which must not cost the live scaler its life. */
@Internal
public final class ReplayRoom {
  /** Most records are finished jobs, which are small. */
  private static final long BYTES_PER_RECORD = 300;

  private ReplayRoom() {}

  /** Throws {@link Unavailable} if these fleets would take over half of the heap. */
  public static void check(List<FleetView> fleets) {
    long records =
        fleets.stream().flatMap(view -> view.fleet().stream()).mapToLong(ReplayRoom::records).sum();
    long needed = 2 * records * BYTES_PER_RECORD;
    if (needed > Runtime.getRuntime().maxMemory()) {
      throw new Unavailable(
          "A replay of %d records does not fit beside the scaler. Put -Xmx%dm or more in JAVA_OPTS, and raise the memory limit with it."
              .formatted(records, (5 * needed / 4) >> 20));
    }
  }

  /** A job in the overflow is two records. One that the checkpoint lacks took an event since. */
  static long records(Fleet fleet) {
    Fleet.Checkpointing last = fleet.checkpoint();
    if (last == null) {
      return 2 * fleet.overflow();
    }
    long unlisted = Math.min(fleet.overflow(), fleet.head().offset() - last.offset());
    return Math.max(last.records() + 2 * unlisted, 2 * fleet.overflow());
  }
}
