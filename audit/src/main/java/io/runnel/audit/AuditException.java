package io.runnel.audit;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;

/**
 * The question cannot be answered from what was given. The message names the cause and the way out.
 */
public final class AuditException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public AuditException(String message) {
    super(message);
  }

  public AuditException(String message, Throwable cause) {
    super(message, cause);
  }

  /** The file system's own messages give little but the path. */
  public static AuditException of(Path file, String verb, IOException e) {
    String why =
        e instanceof NoSuchFileException
            ? "there is no such file or folder"
            : e instanceof AccessDeniedException
                ? "permission is denied"
                : e instanceof NotDirectoryException
                    ? "it is not a folder"
                    : String.valueOf(e.getMessage());
    return new AuditException(file + " cannot be " + verb + ": " + why + ".", e);
  }
}
