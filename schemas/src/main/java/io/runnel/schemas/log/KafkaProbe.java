package io.runnel.schemas.log;

import io.runnel.schemas.Internal;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;

/** Keeps asking Kafka one question, traffic or none. It closes the client that it is given. */
@Internal
public final class KafkaProbe implements AutoCloseable {
  private static final int EVERY_SECONDS = 2;

  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "kafka-probe"));
  private final Admin admin;
  private volatile boolean answered;

  public <T> KafkaProbe(
      Admin admin,
      Function<Admin, Future<T>> question,
      Consumer<T> onAnswer,
      Consumer<Throwable> onFailure) {
    this.admin = admin;
    Runnable ask =
        () -> {
          try {
            onAnswer.accept(question.apply(admin).get());
            answered = true;
          } catch (ExecutionException e) {
            answered = false;
            onFailure.accept(Objects.requireNonNullElse(e.getCause(), e));
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        };
    var unused = timer.scheduleWithFixedDelay(ask, 0, EVERY_SECONDS, TimeUnit.SECONDS);
  }

  public boolean isAnswered() {
    return answered && !timer.isShutdown();
  }

  @Override
  public void close() {
    timer.shutdownNow();
    admin.close(Duration.ZERO);
  }
}
