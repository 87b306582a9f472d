package io.runnel.cli.audit;

import io.runnel.audit.history.History;
import io.runnel.audit.history.Raw;
import io.runnel.cli.api.Story;
import io.runnel.cli.command.Failure;
import io.runnel.scaler.Decisions;
import io.runnel.scaler.rules.JobWait;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Decision;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What the log or an export says of one job id: a story from each fleet that has such a job.
 *
 * @param end the time of the last decision, up to which an unfinished job is known
 */
record RecordedStories(List<Story> stories, Instant end) {
  static RecordedStories read(History history, @Nullable String fleet, long jobId) {
    Map<String, List<Decisions.Entry>> changes = new TreeMap<>();
    Map<String, Instant> ends = new TreeMap<>();
    BiConsumer<Raw, Decision> gather =
        (event, decision) -> {
          String of = event.fleet();
          // The last and not the latest, since a stray or a leap may be dated far ahead.
          ends.put(of, Collections.min(List.of(decision.at(), event.time())));
          for (Change change : decision.changes()) {
            if (change instanceof Change.JobChange job
                && job.jobId() == jobId
                && (fleet == null || fleet.equals(of))) {
              changes
                  .computeIfAbsent(of, name -> new ArrayList<>())
                  .add(
                      new Decisions.Entry(
                          decision.at(),
                          job,
                          decision.rulesVersion(),
                          JobWait.tellsOfStart(decision, job) ? event.startedAt() : null));
            }
          }
        };
    List<Story> stories =
        ProgressLine.during(
            "Reading",
            progress -> {
              history.readDecisions(gather, progress);
              return changes.entrySet().stream()
                  .flatMap(of -> Story.of(of.getKey(), jobId, of.getValue()).stream())
                  .toList();
            });
    if (stories.isEmpty()) {
      throw Failure.failed(
          "No decision"
              + (fleet == null ? "" : " of the fleet " + fleet)
              + " names the job "
              + jobId
              + ". Nothing was heard of it in this part of the log.");
    }
    return new RecordedStories(stories, Collections.max(ends.values()));
  }
}
