package io.runnel.audit.simulation;

import io.runnel.schemas.command.Command;
import io.runnel.schemas.wire.Wire;
import java.util.ArrayList;
import java.util.List;

/** The commands topic, which all fleets share. Sizes can be read before they are committed. */
final class CommandsModel {
  private static final long WRITE_MILLIS = 5;
  private static final long COMMIT_MILLIS = 100;

  /** One record, with the offset of the event that caused it. */
  @SuppressWarnings("ArrayRecordComponent")
  record Written(String fleet, String key, byte[] value, long event) {}

  final List<Written> committed = new ArrayList<>();
  final List<ClusterModel> readers = new ArrayList<>();

  /** Whether the next size is written as garbage. */
  boolean garbling;

  private final Timeline time;

  CommandsModel(Timeline time) {
    this.time = time;
  }

  void write(String fleet, long event, List<Command> commands) {
    if (commands.isEmpty()) {
      return;
    }
    List<Written> records = new ArrayList<>();
    for (Command command : commands) {
      Written record = encode(fleet, event, command);
      if (command.order() instanceof Command.Scale && garbling) {
        garbling = false;
        record = new Written(fleet, record.key(), new byte[] {1, 2, 3}, event);
      } else if (command.order() instanceof Command.Scale) {
        writeUncommitted(fleet, event, command);
      }
      records.add(record);
    }
    time.after(
        COMMIT_MILLIS,
        () -> {
          committed.addAll(records);
          readers.forEach(ClusterModel::readCommitted);
        });
  }

  void writeUncommitted(String fleet, long event, Command command) {
    Written record = encode(fleet, event, command);
    time.after(WRITE_MILLIS, () -> readers.forEach(reader -> reader.readEarly(record)));
  }

  /**
   * A snapshot brings sizes and marks again. That a mark was withdrawn rests on the broker alone.
   */
  void loseTail(int records) {
    committed
        .subList(Math.max(0, committed.size() - records), committed.size())
        .removeIf(record -> record.value() != null);
  }

  private static Written encode(String fleet, long event, Command command) {
    return new Written(
        fleet,
        fleet + "/" + command.order().key(),
        command.isTombstone() ? null : Wire.COMMAND.encode(command),
        event);
  }
}
