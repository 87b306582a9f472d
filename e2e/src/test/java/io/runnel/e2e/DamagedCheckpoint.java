package io.runnel.e2e;

import io.runnel.audit.history.Entry;
import io.runnel.audit.history.History;
import io.runnel.audit.history.Position;
import io.runnel.audit.history.Raw;
import io.runnel.scaler.rules.Decider;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.wire.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/** A history that starts at a checkpoint, with these bytes in place of that decision. */
final class DamagedCheckpoint implements History {
  private static final int AT = 16;
  private static final List<Entry> ENTRIES = entries();

  private final byte[] decision;

  DamagedCheckpoint(byte[] decision) {
    this.decision = decision;
  }

  static byte[] sound() {
    return ENTRIES.get(0).decisions().get(0).value();
  }

  @Override
  public List<Position> start() {
    return List.of(new Position(0, AT, AT));
  }

  @Override
  public void read(Consumer<Entry> action, DoubleConsumer progress) {
    Raw event = ENTRIES.get(0).event();
    action.accept(new Entry(0, event, List.of(new Raw("cloud", AT, event.time(), decision)), true));
    ENTRIES.stream().skip(1).forEach(action);
  }

  private static List<Entry> entries() {
    Traffic traffic = new Traffic(2, 2, 2, 1).withActuator();
    Decider decider = new Decider();
    List<Entry> entries = new ArrayList<>();
    for (int offset = 0; offset < AT + 6; offset++) {
      byte[] value =
          switch (offset) {
            case 0 -> Wire.EVENT.encode(new Event(new Upgrade(Wire.FORMAT)));
            case AT -> Wire.EVENT.encode(new Event(new Checkpoint(0)));
            default -> traffic.next();
          };
      Raw event = new Raw("cloud", offset, Traffic.CREATED.plusSeconds(offset), value);
      Step step = decider.decide(offset, event.time(), value);
      List<Raw> decisions =
          step.decisions().stream()
              .map(it -> new Raw("cloud", event.offset(), step.at(), it.bytes()))
              .toList();
      entries.add(new Entry(0, event, decisions, true));
    }
    return entries.subList(AT, entries.size());
  }
}
