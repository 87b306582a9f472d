package io.runnel.schemas.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.schemas.Internal;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;

/**
 * Headers on the first decision of an event, by which a reader finds checkpoints without decoding
 * anything. They only say where to start reading, so the chain need not cover them.
 */
@Internal
public final class CheckpointMark {
  private static final String BEGINS = "runnel.checkpoint.begins";
  private static final String ENDS = "runnel.checkpoint.ends";

  private CheckpointMark() {}

  public static Header beginning() {
    return new RecordHeader(BEGINS, new byte[0]);
  }

  /**
   * It names the partition's fleets that have checkpoints, since a quiet one leaves no other trace.
   */
  public static Header end(List<String> fleets) {
    return new RecordHeader(ENDS, String.join(",", fleets).getBytes(UTF_8));
  }

  public static boolean begins(Headers headers) {
    return headers.lastHeader(BEGINS) != null;
  }

  public static boolean ends(Headers headers) {
    return headers.lastHeader(ENDS) != null;
  }

  public static List<String> fleetsIn(Headers headers) {
    Header end = headers.lastHeader(ENDS);
    return end == null || end.value() == null || end.value().length == 0
        ? List.of()
        : List.of(new String(end.value(), UTF_8).split(",", -1));
  }
}
