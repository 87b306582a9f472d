package io.runnel.schemas.decision;

import io.runnel.schemas.Doc;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Since;
import io.runnel.schemas.Size;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Stored;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One part of a decision. Its message may hold users' text. */
public sealed interface Change {
  Reason reason();

  String message();

  @Doc("A job moved, or something was heard of it.")
  record JobChange(
      Reason reason,
      String message,
      long jobId,
      JobState state,
      @Nullable PoolId pool,
      @Nullable String runner,
      @Doc("The runner's pod, once it has been reported.") @Nullable Pod pod,
      @Doc("Given when the job is first seen, and when it ends.") @Nullable JobFacts facts,
      @Doc("What GitHub said, if that was the cause.") @Nullable Heard heard,
      @Doc("The pools that came nearest to taking the job.") List<Considered> considered,
      @Doc("What is remembered of a job that has ended.") @Nullable FinishedJob finished)
      implements Change {
    /** The id that the story goes on under, if this change gives up a provisional one; else 0. */
    public long successor() {
      return finished != null && finished.isSuperseded() ? finished.otherId() : 0;
    }
  }

  @Doc("A delivery or an answer of the API.")
  record Heard(
      JobUpdate.Status status,
      JobUpdate.Source source,
      @Nullable String delivery,
      @Nullable String conclusion) {}

  @Doc("Why a pool won or lost a job.")
  record Considered(PoolId pool, String why) {}

  @Doc("A pool was declared, resized, capped or retired.")
  record PoolChange(
      Reason reason,
      String message,
      PoolId pool,
      Size size,
      @Doc("Given when it is declared or changed.") @Nullable PoolSpec spec)
      implements Change {}

  @Doc("An actuator removed a runner, or cleared up after one.")
  record RunnerChange(Reason reason, String message, PoolId pool, String runner)
      implements Change {}

  @Doc("Something happened to the fleet or one of its clusters.")
  record FleetChange(Reason reason, String message) implements Change {}

  @Doc(
      "Part of the state, in a checkpoint or as new rules took it over, from which an audit can decide again.")
  record Handover(
      Reason reason,
      String message,
      List<Stored> state,
      @Since(2) @Doc("The keys of live records that have gone since the checkpoint gave them.")
          List<String> removed)
      implements Change {
    public Handover(Reason reason, String message, List<Stored> state) {
      this(reason, message, state, List.of());
    }
  }
}
