package io.runnel.audit.replay;

import io.runnel.audit.history.Raw;
import io.runnel.scaler.rules.FinishedJobs;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Stored;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds back the jobs that one event ended, until it is known whose rules decided that event. */
final class StagedJobs implements FinishedJobs {
  private final FinishedJobs kept = FinishedJobs.inMemory();
  private final List<FinishedJob> staged = new ArrayList<>();
  private List<Raw> recorded = List.of();
  private boolean exact = true;

  @Override
  public @Nullable FinishedJob get(long id) {
    return kept.get(id);
  }

  @Override
  public void put(FinishedJob job) {
    staged.add(job);
  }

  @Override
  public List<FinishedJob> after(String key, int limit, Instant now) {
    if (exact) {
      return kept.after(key, limit, now);
    }
    return recorded.stream()
        .flatMap(raw -> raw.asDecision().stream())
        .flatMap(decision -> decision.changes().stream())
        .flatMap(
            change ->
                change instanceof Change.Handover piece
                        && piece.reason() == Reason.CHECKPOINT_CONTINUED
                    ? piece.state().stream()
                    : Stream.empty())
        .map(Stored::entry)
        .takeWhile(FinishedJob.class::isInstance)
        .map(FinishedJob.class::cast)
        .limit(limit)
        .toList();
  }

  /**
   * Whether these are just the jobs that the scaler had. They may differ once the clock has leapt
   * back, or if other rules ended them, and then a checkpoint's list is taken as it was recorded.
   */
  void setExact(boolean changed) {
    exact = changed;
  }

  void expect(List<Raw> decisions) {
    recorded = decisions;
  }

  void keep() {
    staged.forEach(kept::put);
    discard();
  }

  void discard() {
    staged.clear();
  }
}
