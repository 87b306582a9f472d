package io.runnel.audit.retention;

import io.runnel.audit.history.Position;
import io.runnel.schemas.Internal;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.LogException;
import io.runnel.schemas.log.Replies;
import io.runnel.schemas.log.Topic;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;

/** Deletes the start of the log. A broker's own retention could not wait for a checkpoint. */
@Internal
public final class Trim {
  private Trim() {}

  /** Decisions go first: after a crash between the two, no decision is without its event. */
  public static void before(Position place, Log log, Admin admin) {
    delete(
        admin,
        new TopicPartition(log.settings().name(Topic.DECISIONS), place.partition()),
        place.decision());
    delete(
        admin,
        new TopicPartition(log.settings().name(Topic.EVENTS), place.partition()),
        place.event());
  }

  private static void delete(Admin admin, TopicPartition partition, long before) {
    try {
      Replies.await(
          admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(before))).all());
    } catch (KafkaException e) {
      throw new LogException(
          "Old records cannot be deleted from "
              + partition.topic()
              + ": "
              + e.getMessage()
              + (e.getCause() instanceof AuthorizationException
                  ? " Grant the scaler the ACLs that `runnel topics` prints with this configuration."
                  : ""),
          e);
    }
  }
}
