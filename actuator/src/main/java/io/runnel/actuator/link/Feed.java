package io.runnel.actuator.link;

import io.runnel.schemas.Internal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records of the commands topic, from Kafka or from a hub. Its text names the source. */
@Internal
public interface Feed extends AutoCloseable {
  /**
   * One record.
   *
   * @param event the header with the offset of the event that caused it
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Entry(long offset, String key, byte @Nullable [] value, String event) {}

  /** Takes batches, from any thread. An early one may never be committed. */
  interface Reader {
    void read(List<Entry> entries, boolean early);
  }

  /** Hands over what is committed from its start, and what is written from now on. */
  void follow(Reader reader);

  @Override
  void close();
}
