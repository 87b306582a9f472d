package io.runnel.schemas.log;

import io.runnel.schemas.Internal;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/** Waits for what Kafka answers. A failure is the cause of the KafkaException that is thrown. */
@Internal
public final class Replies {
  private Replies() {}

  public static <T> T await(Future<T> reply) {
    try {
      return reply.get();
    } catch (ExecutionException e) {
      throw new KafkaException(e.getCause());
    } catch (InterruptedException e) {
      // This exception sets the thread's flag again.
      throw new KafkaException(new InterruptException("Interrupted while waiting for Kafka."));
    }
  }

  /** Empty if the request fails in the way that is expected. */
  public static <T> Optional<T> unless(Class<? extends KafkaException> expected, Future<T> reply) {
    try {
      return Optional.of(await(reply));
    } catch (KafkaException e) {
      if (expected.isInstance(e.getCause())) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
