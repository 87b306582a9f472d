package io.runnel.actuator.link;

import io.runnel.schemas.command.Command;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a pool stands with the scaler: what that wants of it, and how far this can be trusted.
 *
 * @param current false while the pool holds: the scale may then be out of date
 * @param unanswered runners whose departure the scaler has not answered, and which must therefore
 *     not be replaced yet
 */
public record Standing(
    boolean current,
    Command.@Nullable Scale scale,
    Map<String, Command.Mark> marks,
    int unanswered) {

  /** The scale to obey; null to hold. */
  public Command.@Nullable Scale order() {
    return current ? scale : null;
  }

  public Command.Work workOf(String runner) {
    Command.Mark mark = marks.get(runner);
    return mark == null ? Command.Work.NONE : mark.work();
  }
}
