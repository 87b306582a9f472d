package io.runnel.schemas.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.schemas.Internal;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Decision;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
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

  /**
   * Those for the decisions of one event.
   *
   * @param fleets the partition's fleets that have checkpoints, which an end names because a quiet
   *     one leaves no other trace
   */
  public static List<Header> of(List<Decision> decisions, Supplier<List<String>> fleets) {
    List<Header> marks = new ArrayList<>(0);
    for (Decision decision : decisions) {
      for (Change change : decision.changes()) {
        if (change.reason() == Reason.CHECKPOINT_BEGUN) {
          marks.add(new RecordHeader(BEGINS, new byte[0]));
        } else if (change.reason() == Reason.CHECKPOINT_ENDED) {
          marks.add(new RecordHeader(ENDS, String.join(",", fleets.get()).getBytes(UTF_8)));
        }
      }
    }
    return marks;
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
