package io.runnel.cli.run;

import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Something outside Runnel keeps it from starting. The message gives the cause and the way out. */
public final class CannotRun extends RuntimeException {
  private static final long serialVersionUID = 1;

  CannotRun(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  static CannotRun listening(String what, String flag, InetSocketAddress address, IOException e) {
    return new CannotRun(
        e instanceof BindException
            ? "Cannot listen on %s for %s: %s. End what listens there, or choose another address with %s."
                .formatted(Server.show(address, address.getPort()), what, e.getMessage(), flag)
            : "Cannot start " + what + ": " + e.getMessage(),
        e);
  }
}
