package io.runnel.schemas.event;

import io.runnel.schemas.Doc;
import io.runnel.schemas.SetId;
import io.runnel.schemas.Since;
import org.jspecify.annotations.Nullable;

@Since(2)
@Doc("How ingest's session with a scale set stands. It is appended when that changes.")
public record SetSession(
    SetId set,
    Condition condition,
    @Doc("While it is open, so that a successor can end it without waiting.") @Nullable String id,
    @Doc("What holds it, or what is wrong and the way out.") String message,
    @Doc("How the set's labels at GitHub differ from its pools', if they do.")
        @Nullable String caveat)
    implements Event.Input {

  public SetSession(SetId set, Condition condition, @Nullable String id, String message) {
    this(set, condition, id, message, null);
  }

  @Doc("CONTESTED: another listener, such as ARC's, has the set's one session.")
  public enum Condition {
    OPEN,
    CONTESTED,
    FAILING,
    CLOSED
  }
}
