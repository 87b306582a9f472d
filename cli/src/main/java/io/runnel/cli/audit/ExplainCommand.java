package io.runnel.cli.audit;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.cli.api.JobReference;
import io.runnel.cli.api.Namesakes;
import io.runnel.cli.api.Stories;
import io.runnel.cli.api.Story;
import io.runnel.cli.command.ClientCommand;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.config.FleetConfig;
import io.runnel.github.GitHubException;
import io.runnel.schemas.Internal;
import java.time.Instant;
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
      description = "The job's id, or the address on GitHub of its page or of its whole run.")
  String job = "";

  @Mixin HistoryFlags source = new HistoryFlags();

  @Override
  protected int run(Console console) throws InterruptedException {
    JobReference wanted = Failure.check("JOB_ID_OR_URL", job, JobReference::parse);
    if (source.areGiven() && wanted.isRun()) {
      throw Failure.wrongUse(
          "That is the address of a whole run, which only a running Runnel looks up. Open one of its jobs, and give that address: it has /job/ in it.");
    }
    if (source.areGiven()) {
      var recorded = new RecordedStories(source.open(this::config), fleet);
      print(console, meant(wanted, fromRecord(recorded, wanted)), recorded.end());
    } else if (wanted.isRun()) {
      printRun(console, fromServer());
    } else {
      print(console, meant(wanted, fromServer().stories()), Instant.now());
    }
    return 0;
  }

  private void print(Console console, Story story, Instant knownUpTo) {
    if (json) {
      console.json(story);
    } else {
      StoryText.print(console, story, knownUpTo);
    }
  }

  private Stories fromServer() throws InterruptedException {
    return client().get("stories", Map.of("of", job), Stories.class);
  }

  private void printRun(Console console, Stories run) {
    if (json) {
      console.json(run);
      return;
    }
    console.line(
        "Runnel knows "
            + Console.count(run.total(), "job")
            + " of this run"
            + (run.total() > run.stories().size()
                ? ", and tells of " + run.stories().size() + "."
                : "."));
    for (Story story : run.stories()) {
      console.blank();
      StoryText.print(console, story, Instant.now());
    }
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
