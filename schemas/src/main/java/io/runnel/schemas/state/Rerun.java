package io.runnel.schemas.state;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Internal;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Since;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

@Internal
@Since(2)
@Doc("The jobs of one run whose runners the cluster took away.")
public record Rerun(
    String repository,
    long runId,
    @Doc("Those on which GitHub's answer is awaited.") List<Loss> open,
    @Doc("The UIDs of all the pods that were taken, so that each counts once.") List<String> pods,
    @Doc("When GitHub is next asked or, with none open, when this is forgotten.") Instant due,
    @Doc("How often GitHub has been asked since the last loss.") int asks)
    implements Stored.Entry {

  public static String key(String repository, long runId) {
    return "rerun/" + repository.toLowerCase(Locale.ROOT) + "/" + runId;
  }

  @Override
  public String key() {
    return key(repository, runId);
  }

  public Rerun dueAt(Instant time, int asked) {
    return new Rerun(repository, runId, open, pods, time, asked);
  }

  @Doc("One job that lost its runner.")
  public record Loss(
      long jobId,
      JobFacts facts,
      PoolId pool,
      String runner,
      @Doc("When the log heard that its pod was being taken.") Instant at,
      @Doc("Its pool's limit on the re-runs of one run.") int limit) {}
}
