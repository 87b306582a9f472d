package io.runnel.schemas.command;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Internal;
import io.runnel.schemas.SetId;
import io.runnel.schemas.Since;
import io.runnel.schemas.state.Rerun;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Doc("A question for GitHub. Ingest answers with events; the rules ask again if none comes.")
public record Request(Question question) {
  /** What the rules want to know. */
  public sealed interface Question {}

  @Doc("How these jobs of one run stand.")
  public record CheckJobs(String repository, long runId, List<Long> jobIds) implements Question {}

  @Doc("Which repositories may use each of an organization's runner groups.")
  public record ListGroups(String organization) implements Question {}

  @Since(2)
  @Doc("Hold a session with this scale set, after making the set if need be. The last one counts.")
  public record Listen(
      SetId set,
      @Doc("The set's name and group as they were written.") String name,
      @Nullable String group,
      @Doc("Its name included.") List<String> labels,
      @Doc("The most jobs that GitHub should assign, running ones included. Never 0.") int capacity,
      @Doc("A session that the log still calls open, and that may have been abandoned.")
          @Nullable String session)
      implements Question {}

  @Since(2)
  @Doc("No pool serves this scale set any more: close its session, and leave the set.")
  public record StopListening(SetId set) implements Question {}

  @Internal
  @Since(2)
  @Doc("Run these jobs of one run again if they deserve it, or say nothing while it goes on.")
  public record RunAgain(String repository, long runId, List<Rerun.Loss> losses)
      implements Question {}
}
