package io.runnel.cli.admin;

/** This process cannot give the answer, or not yet: a 503. The message says what to do. */
public final class Unavailable extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Unavailable(String message) {
    super(message, null, false, false);
  }
}
