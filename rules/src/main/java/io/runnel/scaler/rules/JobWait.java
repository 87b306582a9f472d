package io.runnel.scaler.rules;

import io.runnel.schemas.Internal;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change.Heard;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.state.Job;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One job's time in the queue, as the decisions about it tell it. */
@Internal
public final class JobWait {
  private static final Duration QUEUE_LIMIT = Duration.ofHours(24);

  private @Nullable JobState state;
  private Instant queuedAt = Instant.EPOCH;
  private @Nullable Duration waited;
  private boolean seenQueued;
  private boolean doubted;

  /**
   * A wait starts when GitHub made the job. One older than the queue's limit waited for approval.
   */
  public static Instant start(JobFacts facts, Instant heardAt) {
    Instant created = facts.createdAt();
    return !created.isAfter(heardAt) && created.plus(QUEUE_LIMIT).isAfter(heardAt)
        ? created
        : heardAt;
  }

  /** It ends at GitHub's own time of the start, since Runnel may have heard of that late too. */
  public static Duration length(Instant queuedAt, @Nullable Instant startedAt, Instant heardAt) {
    Instant end = startedAt != null && startedAt.isBefore(heardAt) ? startedAt : heardAt;
    return end.isBefore(queuedAt) ? Duration.ZERO : Duration.between(queuedAt, end);
  }

  /** The first rules counted by the log's clock, and what was reported of their time stays so. */
  private static boolean isByGitHubsClock(int rulesVersion) {
    return rulesVersion > 1;
  }

  /** Whether GitHub's word that caused the change may say when the job started. */
  public static boolean tellsOfStart(Decision decision, JobChange change) {
    return isByGitHubsClock(decision.rulesVersion())
        && change.heard() != null
        && change.runner() != null;
  }

  /** Takes the job's changes in order, each with the time of the start that its event gave. */
  public void take(Instant at, int rulesVersion, JobChange change, @Nullable Instant startedAt) {
    if (state != null
        && (change.reason() == Reason.REPEAT || change.reason() == Reason.LATE_EVENT)) {
      return;
    }
    boolean byGitHub = isByGitHubsClock(rulesVersion);
    Heard heard = change.heard();
    boolean approved =
        state == JobState.WAITING
            || (byGitHub && doubted && heard != null && heard.status() == JobUpdate.Status.QUEUED);
    if (state == null) {
      queuedAt = change.facts() == null || !byGitHub ? at : start(change.facts(), at);
    } else if (approved && change.state().isQueued()) {
      queuedAt = at;
    }
    doubted = change.reason() == Reason.APPROVAL_IN_DOUBT || (doubted && !approved);
    state = change.state();
    if (state.isQueued() || state == JobState.WAITING) {
      seenQueued = state.isQueued();
    } else if (seenQueued
        && (state == JobState.RUNNING || (change.runner() != null && startedAt != null))) {
      waited = length(queuedAt, startedAt, at);
      seenQueued = false;
    }
  }

  /** Goes on from where a checkpoint has the job. */
  public void resume(Job job) {
    state = job.state();
    queuedAt = job.standing().queuedAt();
    seenQueued = state.isQueued();
    doubted = job.evidence().doubtedAt() != null;
  }

  public Instant queuedAt() {
    return queuedAt;
  }

  /** Null unless the job was seen in the queue, and is known to have started. */
  public @Nullable Duration waited() {
    return waited;
  }
}
