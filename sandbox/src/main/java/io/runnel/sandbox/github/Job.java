package io.runnel.sandbox.github;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A job at one moment.
 *
 * @param rerunOf the job of an earlier attempt that it replaces; else 0
 */
public record Job(
    long id,
    long runId,
    JobSpec spec,
    Fate fate,
    @Nullable Runner runner,
    Instant createdAt,
    @Nullable Instant startedAt,
    Instant changedAt,
    String commit,
    int attempt,
    long rerunOf) {

  /** Of the first attempt, on the first commit. */
  public Job(
      long id,
      long runId,
      JobSpec spec,
      Fate fate,
      @Nullable Runner runner,
      Instant createdAt,
      @Nullable Instant startedAt,
      Instant changedAt) {
    this(id, runId, spec, fate, runner, createdAt, startedAt, changedAt, Jobs.FIRST_COMMIT, 1, 0);
  }

  /** The name of the runner that took it. */
  public Optional<String> runnerName() {
    return Optional.ofNullable(runner).map(Runner::name);
  }

  Job become(Fate next) {
    return new Job(
        id,
        runId,
        spec,
        next,
        runner,
        createdAt,
        startedAt,
        Instant.now(),
        commit,
        attempt,
        rerunOf);
  }

  Job startOn(Runner taker) {
    Instant now = Instant.now();
    return new Job(
        id, runId, spec, Fate.RUNNING, taker, createdAt, now, now, commit, attempt, rerunOf);
  }

  /** As an attempt that does not run it again lists it. */
  Job copyIn(int later) {
    return new Job(
        id + later * 1_000_000_000_000L,
        runId,
        spec,
        fate,
        runner,
        createdAt,
        startedAt,
        changedAt,
        commit,
        later,
        id);
  }
}
