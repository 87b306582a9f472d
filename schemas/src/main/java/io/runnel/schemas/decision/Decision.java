package io.runnel.schemas.decision;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Sha256;
import java.time.Instant;
import java.util.List;

@Doc("What one event changed, and why. An event that changed nothing leaves only its hash.")
public record Decision(
    @Doc("Of the event, in the fleet's partition of the events topic.") long offset,
    @Doc("The fleet's time: the event's append time, unless that went back.") Instant at,
    int rulesVersion,
    List<Change> changes,
    @Doc("The head of the chain over the fleet's events and decisions. Always the last field.")
        Sha256 hash) {

  /**
   * GitHub's id of the job, if with this change it takes over the story of a provisional one; else
   * 0. A provisional job that proves to double another has a successor, but no heir.
   */
  public long heirOf(Change.JobChange change) {
    long successor = change.successor();
    int next = successor == 0 ? changes.size() : changes.indexOf(change) + 1;
    return next < changes.size()
            && changes.get(next) instanceof Change.JobChange job
            && job.jobId() == successor
            && job.reason() == Reason.SAME_JOB
        ? successor
        : 0;
  }
}
