package io.runnel.schemas;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Doc("What GitHub says about a job that stays the same throughout its life.")
public record JobFacts(
    String name,
    @Nullable String workflow,
    @Nullable String branch,
    long runId,
    int runAttempt,
    @Doc("owner/name, as GitHub spells it.") String repository,
    boolean publicRepository,
    @Doc("The enterprise's slug. GitHub's REST API leaves it out.") @Nullable String enterprise,
    @Doc("What runs-on asked for, as written.") List<String> labels,
    @Doc("By GitHub's clock.") Instant createdAt,
    @Since(2) @Doc("The SHA that it builds. A scale set's messages leave it out.")
        @Nullable String commit) {
  public JobFacts(
      String name,
      @Nullable String workflow,
      @Nullable String branch,
      long runId,
      int runAttempt,
      String repository,
      boolean publicRepository,
      @Nullable String enterprise,
      List<String> labels,
      Instant createdAt) {
    this(
        name,
        workflow,
        branch,
        runId,
        runAttempt,
        repository,
        publicRepository,
        enterprise,
        labels,
        createdAt,
        null);
  }

  /**
   * The same, for keeping: copies of the texts that jobs repeat would be half of a backlog's heap.
   */
  @Internal
  public JobFacts interned() {
    return new JobFacts(
        name.intern(),
        intern(workflow),
        intern(branch),
        runId,
        runAttempt,
        repository.intern(),
        publicRepository,
        intern(enterprise),
        List.of(labels.stream().map(String::intern).toArray(String[]::new)),
        createdAt,
        commit);
  }

  private static @Nullable String intern(@Nullable String text) {
    return text == null ? null : text.intern();
  }
}
