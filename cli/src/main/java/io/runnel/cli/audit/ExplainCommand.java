package io.runnel.cli.audit;

import io.runnel.cli.api.Fleets;
import io.runnel.cli.api.Story;
import io.runnel.cli.command.AdminClient;
import io.runnel.cli.command.ClientCommand;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.schemas.Internal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description =
        "Tell a job's story: each delivery, the pools considered, the wait, the runner and the end. With --kafka, --topic-prefix or --from it reads the log or an export, and knows jobs of any age.")
@Internal
public final class ExplainCommand extends ClientCommand {
  @Parameters(
      paramLabel = "JOB_ID_OR_URL",
      description = "The job's id, or the address of its page on GitHub.")
  String job = "";

  @Mixin HistoryFlags source = new HistoryFlags();

  @Override
  protected int run(Console console) throws InterruptedException {
    JobReference wanted = JobReference.parse(job);
    RecordedStories recorded =
        source.areGiven()
            ? RecordedStories.read(source.open(this::config), fleet, wanted.id())
            : null;
    Story story = meant(wanted, recorded == null ? fromServer(wanted) : recorded.stories());
    if (json) {
      console.json(story);
    } else {
      StoryText.print(console, story, recorded == null ? Instant.now() : recorded.end());
    }
    return 0;
  }

  private List<Story> fromServer(JobReference wanted) throws InterruptedException {
    AdminClient client = client();
    List<String> fleets = client.get("fleets", Fleets.class).fleets();
    List<Story> found = new ArrayList<>();
    for (String each : fleets) {
      client
          .find("fleets/" + each + "/jobs/" + wanted.id() + "/history", Story.class)
          .ifPresent(found::add);
    }
    if (found.isEmpty()) {
      throw Failure.failed(
          "Job %d is unknown in fleet %s. Either it ended over 8 days ago, and --kafka or --from will find it, or nothing was heard of it: runnel doctor looks for the cause."
              .formatted(wanted.id(), String.join(" and ", fleets)));
    }
    return found;
  }

  /** Two GitHub hosts count their jobs apart. */
  private static Story meant(JobReference wanted, List<Story> found) {
    List<Story> meant =
        found.size() == 1
            ? found
            : found.stream().filter(story -> wanted.isIn(story.job().repository())).toList();
    if (meant.size() != 1) {
      throw Failure.wrongUse(
          "Fleets %s each have a job %d. Choose with --fleet."
              .formatted(
                  found.stream()
                      .map(story -> story.job().fleet())
                      .collect(Collectors.joining(" and ")),
                  wanted.id()));
    }
    return meant.get(0);
  }
}
