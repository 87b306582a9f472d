package io.runnel.scaler.rules;

import io.runnel.schemas.Sha256;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The hash chain over one fleet's events and decisions, which starts from {@link Sha256#ZERO}. It
 * covers records in single-object encoding, as they were first written.
 */
public final class Chain {
  private Chain() {}

  public static Sha256 afterEvent(
      Sha256 before, long offset, Instant appendedAt, byte @Nullable [] event) {
    byte[] place =
        ByteBuffer.allocate(17)
            .put((byte) 'E')
            .putLong(offset)
            .putLong(appendedAt.toEpochMilli())
            .array();
    return Sha256.of(before.bytes(), place, event == null ? new byte[0] : event);
  }

  /** Leaves out the decision's last field, which is where the result goes. */
  public static Sha256 afterDecision(Sha256 before, byte[] decision) {
    return Sha256.of(
        before.bytes(), new byte[] {'D'}, Arrays.copyOf(decision, decision.length - Sha256.LENGTH));
  }
}
