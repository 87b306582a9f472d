package io.runnel.cli.admin;

/** Ends a request with an HTTP status, and a message that gives the cause and the way out. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  Refusal(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }

  int status() {
    return status;
  }
}
