package io.runnel.ingest;

import io.runnel.github.scalesets.Message;
import io.runnel.schemas.SetId;
import io.runnel.schemas.event.SetMessage;
import java.time.Instant;

/** Lets the fuzzer reach the making of a message's event, which is private to this package. */
public final class FuzzedMessage {
  private FuzzedMessage() {}

  public static SetMessage event(SetId set, Message message, Instant now) {
    return new SetMessages(set, 1).of(message, now);
  }
}
