package io.runnel.scaler.rules;

import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.state.Stored;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that came of one event.
 *
 * @param at the fleet's time
 * @param decisions none if nothing changed, and several if one record would be too large
 * @param writes the live records that changed
 * @param failures what rules threw, for the process's log
 */
public record Step(
    Instant at,
    List<Recorded> decisions,
    List<Command> commands,
    List<Request> requests,
    List<Write> writes,
    List<RuntimeException> failures) {

  public Step(
      Instant at,
      List<Recorded> decisions,
      List<Command> commands,
      List<Request> requests,
      List<Write> writes) {
    this(at, decisions, commands, requests, writes, List.of());
  }

  /** A decision with the bytes that its hash covers. */
  @SuppressWarnings("ArrayRecordComponent") // On their way to a producer; never compared.
  public record Recorded(Decision decision, byte[] bytes) {}

  /** A record before and after; null where it did not exist. */
  public record Write(String key, Stored.@Nullable Entry before, Stored.@Nullable Entry after) {}
}
