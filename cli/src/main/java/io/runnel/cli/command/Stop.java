package io.runnel.cli.command;

import static java.time.Duration.ofSeconds;

import io.runnel.schemas.Internal;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.slf4j.LoggerFactory;

/** The end of a command that runs until it is told to stop, by a signal or by a fatal fault. */
@Internal
public final class Stop {
  /** Kubernetes kills a pod 30 seconds after it asked it to end. */
  private static final Duration GRACE = ofSeconds(25);

  private final CompletableFuture<Void> asked = new CompletableFuture<>();
  private volatile boolean heeded;

  /** From now on a signal waits for the command to clear up, and the exit code is the command's. */
  public void heed() {
    heeded = true;
  }

  /** Completes on a signal. A service that cannot go on completes it with its fault. */
  public CompletableFuture<Void> asked() {
    return asked;
  }

  public void await() {
    try {
      asked.join();
    } catch (CompletionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      LoggerFactory.getLogger(Stop.class).error("A role cannot go on", cause);
      throw Failure.failed(
          "Stopped by a fault: " + Objects.toString(cause.getMessage(), cause.toString()));
    }
  }

  /** Runs the command as the whole life of this JVM. */
  public void exitWith(IntSupplier command) {
    CompletableFuture<Integer> exitCode = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> onShutdown(exitCode), "stop"));
    try {
      exitCode.complete(command.getAsInt());
    } catch (RuntimeException | Error e) {
      LoggerFactory.getLogger(Stop.class).error("Runnel failed", e);
      exitCode.complete(1);
    }
    System.exit(exitCode.join());
  }

  private void onShutdown(CompletableFuture<Integer> exitCode) {
    if (heeded && !exitCode.isDone()) {
      asked.complete(null);
      // Only halt can give a clean end its code of 0, in place of the signal's 143.
      Runtime.getRuntime()
          .halt(exitCode.completeOnTimeout(1, GRACE.toSeconds(), TimeUnit.SECONDS).join());
    }
  }
}
