package io.runnel.cli.hub;

/** A request that the hub does not carry out. The message goes to the cluster. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  final int status;

  Refusal(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }
}
