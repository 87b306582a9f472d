package io.runnel.github;

import io.runnel.schemas.Internal;

/** A refusal of the Actions service that calls for something other than the same call again. */
@Internal
public final class ScaleSetException extends GitHubException {
  private static final long serialVersionUID = 1;

  /** What is wrong, and so what to do. */
  public enum Problem {
    /** Another session is open, or lingers. Wait, for as long as it takes. */
    SESSION_TAKEN,
    /** Open a new session. The set's messages are kept for it. */
    SESSION_LOST,
    /** Find or create the set by name. Its id is new, and its messages count from the start. */
    SET_MISSING
  }

  private final Problem problem;

  public ScaleSetException(Problem problem, int status, String message) {
    super(status, message);
    this.problem = problem;
  }

  public Problem problem() {
    return problem;
  }

  @Override
  public boolean isTemporary() {
    return problem == Problem.SESSION_TAKEN;
  }
}
