package io.runnel.cli.audit;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.cli.api.Fleets;
import io.runnel.cli.api.Namesakes;
import io.runnel.cli.api.Story;
import io.runnel.cli.command.AdminClient;
import io.runnel.cli.command.ClientCommand;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.config.FleetConfig;
import io.runnel.github.GitHubException;
import io.runnel.schemas.Internal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
        source.areGiven() ? new RecordedStories(source.open(this::config), fleet) : null;
    Story story =
        meant(wanted, recorded == null ? fromServer(wanted) : fromRecord(recorded, wanted));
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
    List<Story> found = ask(client, fleets, wanted.id(), Map.of());
    if (found.isEmpty() && wanted.repository() != null) {
      // Only now, so that no fleet's trouble with GitHub hides a job that another one knows.
      found = ask(client, fleets, wanted.id(), Map.of("repository", wanted.repository()));
    }
    if (found.isEmpty()) {
      throw Failure.failed(
          "Job %d is unknown in fleet %s. Either it ended over 8 days ago, and --kafka or --from will find it, or nothing was heard of it: runnel doctor looks for the cause. %s"
              .formatted(wanted.id(), String.join(" and ", fleets), Namesakes.HINT));
    }
    return found;
  }

  private static List<Story> ask(
      AdminClient client, List<String> fleets, long id, Map<String, String> query)
      throws InterruptedException {
    List<Story> found = new ArrayList<>();
    for (String each : fleets) {
      client
          .find("fleets/" + each + "/jobs/" + id + "/history", query, Story.class)
          .ifPresent(found::add);
    }
    return found;
  }

  private List<Story> fromRecord(RecordedStories recorded, JobReference wanted) {
    List<Story> found = recorded.under(List.of(wanted.id()));
    String repository = wanted.repository();
    if (found.isEmpty() && repository != null) {
      found =
          config().fleets().stream()
              .filter(each -> recorded.hasProvisionalJobs(each.name()))
              .flatMap(each -> askGitHub(each, recorded, repository, wanted.id()).stream())
              .toList();
    }
    if (found.isEmpty()) {
      throw Failure.failed(
          "No decision%s names the job %d. Nothing was heard of it in this part of the log, unless it is a scale set's and no webhook came: then give its address, and --config with the fleet's credentials."
              .formatted(fleet == null ? "" : " of the fleet " + fleet, wanted.id()));
    }
    return found;
  }

  private static Optional<Story> askGitHub(
      FleetConfig fleet, RecordedStories recorded, String repository, long id) {
    try {
      return Optional.ofNullable(fleet.connect(new SimpleMeterRegistry()).github())
          .flatMap(
              github ->
                  Namesakes.find(
                      github,
                      repository,
                      id,
                      ids ->
                          recorded.under(ids).stream()
                              .filter(story -> story.job().fleet().equals(fleet.name()))
                              .toList()));
    } catch (GitHubException e) {
      throw Failure.failed(
          "No decision names the job %d, and GitHub could not be asked for it. %s"
              .formatted(id, e.getMessage()));
    }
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
