package io.runnel.sandbox.github;

import java.time.Duration;

/** What goes wrong with a call. */
public sealed interface Fault {
  /** It has no effect, and gets this status. */
  record Status(int code) implements Fault {}

  /** It has no effect, and gets this text, as from a proxy on the way. */
  record Answer(int code, String body) implements Fault {}

  /**
   * It gets 403 with {@code retry-after}, as does every call of its credential until then. The
   * Actions service gives 429, to this call alone.
   */
  record RetryAfter(Duration pause) implements Fault {}

  /** It takes effect, and the connection is cut before the answer. */
  record LostReply() implements Fault {}

  /** It has no effect and gets no answer, while the connection stays open. */
  record Silence() implements Fault {}

  /**
   * Something happens just before it is served, such as a job going to the runner that it deletes.
   */
  record Race(Runnable winner) implements Fault {}
}
