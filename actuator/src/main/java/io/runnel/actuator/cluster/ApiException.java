package io.runnel.actuator.cluster;

import io.runnel.schemas.Internal;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Trouble;
import org.jspecify.annotations.Nullable;

/** A call to the API server failed. The message names the call and the cause. */
public final class ApiException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  @Internal
  public ApiException(int status, String message) {
    super(message);
    this.status = status;
  }

  /** The HTTP status, or 0 if no answer came. */
  public int status() {
    return status;
  }

  public boolean isConflict() {
    return status == 409;
  }

  /** The same failure without any long run of base64, which could be a Secret's content. */
  public ApiException withoutEncodedText() {
    return new ApiException(
        status, String.valueOf(getMessage()).replaceAll("[A-Za-z0-9+/=]{24,}", "..."));
  }

  /** What this means for a pool; null if the same call may well succeed later. */
  public @Nullable Trouble trouble() {
    // Without the name of the pod that was refused, one cause stays one trouble.
    String message = String.valueOf(getMessage()).replaceFirst("(pods|Pod) \"[^\"]*\" is ", "");
    if (status == 403 && message.contains("exceeded quota")) {
      return new Trouble(Reason.QUOTA_EXCEEDED, message + " Raise the quota, or lower maxRunners.");
    }
    if (status == 401 || (status == 403 && message.contains("cannot "))) {
      return new Trouble(
          Reason.PERMISSION_MISSING, message + " Grant it to Runnel's ServiceAccount.");
    }
    boolean refused = status == 400 || status == 422 || status == 403;
    return refused && !message.contains("status unknown for quota")
        ? new Trouble(Reason.INVALID_POOL, message)
        : null;
  }
}
