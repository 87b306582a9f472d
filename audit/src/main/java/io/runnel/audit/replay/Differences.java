package io.runnel.audit.replay;

import io.runnel.audit.history.Raw;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.log.Stamps;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Compares an event's recorded decisions with those that the rules make of it now. */
final class Differences {
  private Differences() {}

  static boolean areNone(Raw event, List<Raw> recorded, Step step) {
    if (recorded.size() != step.decisions().size()) {
      return false;
    }
    for (int i = 0; i < recorded.size(); i++) {
      Raw raw = recorded.get(i);
      if (!Arrays.equals(raw.value(), step.decisions().get(i).bytes())
          || !isFiledRightly(raw, event, step.at())) {
        return false;
      }
    }
    return true;
  }

  /** The chain covers neither key nor timestamp, and explain finds a decision by both. */
  static boolean isFiledRightly(Raw decision, Raw event, Instant decidedAt) {
    return decision.fleet().equals(event.fleet()) && Stamps.isStampOf(decision.time(), decidedAt);
  }

  /** Continues a sentence about the event. */
  static String describe(List<Decision> recorded, Step step) {
    List<Decision> decided = step.decisions().stream().map(Step.Recorded::decision).toList();
    List<Change> was = changes(recorded);
    List<Change> is = changes(decided);
    for (int i = 0; i < Math.max(was.size(), is.size()); i++) {
      Change before = i < was.size() ? was.get(i) : null;
      Change now = i < is.size() ? is.get(i) : null;
      if (!Objects.equals(before, now)) {
        return say(before).equals(say(now))
            ? "is decided otherwise, in the details of " + say(now)
            : "is decided otherwise: the log has "
                + say(before)
                + " where the rules give "
                + say(now);
      }
    }
    return recorded.equals(decided)
        ? "has a decision that is stored under another key or time"
        : "is decided alike, but its hash is not the recorded one";
  }

  static List<Change> changes(List<Decision> decisions) {
    return decisions.stream().flatMap(decision -> decision.changes().stream()).toList();
  }

  private static String say(@Nullable Change change) {
    return change == null ? "nothing" : change.reason().code() + " \"" + change.message() + "\"";
  }
}
