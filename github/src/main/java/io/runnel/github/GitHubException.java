package io.runnel.github;

/** A call failed. The message names the call and the cause, and holds no secret. */
public sealed class GitHubException extends RuntimeException
    permits RateLimitedException, ScaleSetException {
  private static final long serialVersionUID = 1;
  private final int status;

  public GitHubException(int status, String message) {
    super(message);
    this.status = status;
  }

  /** The HTTP status, or 0 if no answer came. The call may then have taken effect all the same. */
  public int status() {
    return status;
  }

  /** Whether the same call may succeed later with nothing changed. */
  public boolean isTemporary() {
    return status == 0 || status == 429 || status >= 500;
  }
}
