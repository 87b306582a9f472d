package io.runnel.schemas.wire;

/** Bytes that are not a record of the expected kind. Reading them again will not help. */
public final class UnreadableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean newer;

  public UnreadableException(String message) {
    this(message, false);
  }

  UnreadableException(String message, boolean newer) {
    super(message);
    this.newer = newer;
  }

  /** Whether a later release may read it. Such a record stalls its reader, and is never skipped. */
  public boolean isNewer() {
    return newer;
  }
}
