package io.runnel.audit.retention;

import io.runnel.audit.AuditException;
import io.runnel.audit.history.Archive;
import io.runnel.audit.history.LogHistory;
import io.runnel.audit.history.Position;
import io.runnel.audit.history.Raw;
import io.runnel.schemas.Internal;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.LogException;
import io.runnel.schemas.log.Replies;
import io.runnel.schemas.log.Topic;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the start of the log. A broker's own retention could not wait for a checkpoint.
 *
 * @param folder null if no archive is kept
 */
@Internal
public record Trim(Log log, Admin admin, List<String> fleets, @Nullable ArchiveFolder folder) {

  /** Up to the last checkpoint that was whole by this time, and that a verified part holds. */
  public void before(Instant time) {
    LogHistory all = LogHistory.of(log);
    if (all.start().containsAll(all.dispensable(time, null, fleets))) {
      return;
    }
    Optional<List<Position>> archived = folder == null ? Optional.empty() : folder.end();
    if (folder == null || archived.isPresent()) {
      archived.ifPresent(all::after);
      if (folder != null) {
        folder.last().ifPresent(part -> refuseIfOfAnotherLog(part, all));
      }
      for (Position place : all.dispensable(time, archived.orElse(null), fleets)) {
        // Decisions go first: after a crash between the two, no decision is without its event.
        delete(Topic.DECISIONS, place.partition(), place.decision());
        delete(Topic.EVENTS, place.partition(), place.event());
      }
    }
  }

  /** Two installations with one prefix may have been given one directory. */
  private static void refuseIfOfAnotherLog(ArchiveFolder.Part part, LogHistory all) {
    Map<Integer, Raw> last = new HashMap<>();
    new Archive(List.of(part.file()))
        .read(
            entry ->
                last.compute(
                    entry.partition(),
                    (partition, was) -> entry.event() == null ? was : entry.event()),
            share -> {});
    last.forEach(
        (partition, event) -> {
          if (all.contradicts(partition, event)) {
            throw new AuditException(
                part.file()
                    + " is not of this log, so nothing is trimmed. Give each installation a directory of its own.");
          }
        });
  }

  private void delete(Topic topic, int number, long before) {
    var partition = new TopicPartition(log.settings().name(topic), number);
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
