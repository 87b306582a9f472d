package io.runnel.ingest;

/**
 * The answer to a delivery.
 *
 * @param reason goes to the sender and to the process's log
 * @param cause what a refusal is counted under: one of a few sentences, with nothing of the
 *     sender's
 */
record Outcome(int status, String reason, String cause) {
  /** For a refusal, the reason must be a fixed text. */
  Outcome(int status, String reason) {
    this(status, reason, reason);
  }

  boolean isRefusal() {
    return status >= 400;
  }
}
