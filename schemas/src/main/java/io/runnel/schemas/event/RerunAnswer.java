package io.runnel.schemas.event;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Since;
import io.runnel.schemas.state.Rerun;
import java.util.List;

@Internal
@Since(2)
@Doc("What became of jobs of one run that were to be run again.")
public record RerunAnswer(String repository, long runId, List<Fate> fates) implements Event.Input {

  @Doc("Whether a job has been run again, and why or why not.")
  public record Fate(Rerun.Loss loss, boolean runAgain, String message) {}
}
