package io.runnel.cli.audit;

import io.runnel.cli.api.JobInfo;
import io.runnel.cli.api.Story;
import io.runnel.cli.command.Console;
import io.runnel.schemas.Durations;
import io.runnel.schemas.Pod;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.state.Job;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A job's story in plain words. */
final class StoryText {
  private static final DateTimeFormatter DAY =
      DateTimeFormatter.ISO_LOCAL_DATE.withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final String UNDER = " ".repeat(16);

  private StoryText() {}

  /** A job that has not ended has been in its state until {@code now}. */
  static void print(Console console, Story story, Instant now) {
    JobInfo job = story.job();
    console.line(
        "Job "
            + job.id()
            + (job.name() == null ? "" : " \"" + job.name() + "\"")
            + " "
            + verdict(story, now)
            + ".");
    console.blank();
    facts(console, story);
    String day = "";
    for (Story.Step step : story.history()) {
      if (!day.equals(DAY.format(step.at()))) {
        day = DAY.format(step.at());
        console.blank();
        console.line(day + " (UTC)");
      }
      step(console, step);
    }
    if (story.history().isEmpty()) {
      console.blank();
      console.line(
          "The decisions about it are not in the log. If there is an archive, give it as --from.");
    }
  }

  private static String verdict(Story story, Instant now) {
    JobInfo job = story.job();
    String queued = "has been queued for " + Console.age(job.queuedAt(), now);
    return switch (job.state()) {
      case UNMATCHED -> queued + ", and fits no pool";
      case BACKLOG -> queued + ", and every pool that fits it is full or unavailable";
      case RESERVED -> queued + ", with a place reserved in " + job.pool();
      case WAITING ->
          "has waited " + Console.age(job.since(), now) + " for an approval, and holds no runner";
      case RUNNING ->
          "has been running for "
              + Console.age(job.since(), now)
              + (job.pool() == null ? " on a runner of no pool" : " in " + job.pool());
      case COMPLETED ->
          "has completed" + (story.conclusion() == null ? "" : ": " + story.conclusion());
      case EXPIRED ->
          "has expired: "
              + (job.reason() == Reason.UNCOUNTED
                  ? "GitHub's statistics did not bear it out"
                  : job.reason().code().replace('_', ' '));
    };
  }

  private static void facts(Console console, Story story) {
    JobInfo job = story.job();
    Pod pod = story.pod();
    Console.Table table = console.table();
    BiConsumer<String, @Nullable String> known =
        (name, value) -> {
          if (value != null) {
            table.row(name, value);
          }
        };
    known.accept(
        "Id",
        Job.isProvisional(job.id())
            ? "provisional, since a scale set does not tell GitHub's"
            : null);
    known.accept("Fleet", job.fleet());
    known.accept("Repository", job.repository());
    known.accept("Workflow", job.workflow());
    known.accept("Commit", story.commit());
    known.accept("Labels", job.labels().isEmpty() ? "none" : String.join(", ", job.labels()));
    known.accept(
        "Waited",
        story.waitedMillis() == null
            ? null
            : Durations.format(Duration.ofMillis(story.waitedMillis())));
    known.accept("Pool", job.pool());
    known.accept("Runner", job.runner());
    Story.Line line = story.line();
    if (line != null) {
      known.accept(
          "In line",
          line.place()
              + " of "
              + line.length()
              + (job.pool() == null ? " in the backlog with these labels" : " in its pool"));
      known.accept("Next pod", line.pod());
    }
    if (pod != null) {
      known.accept("Pod", pod.name() + " (" + pod.uid() + ")");
      known.accept("Node", pod.node());
      known.accept("Image", pod.image());
      known.accept("Digest", pod.imageDigest());
    }
    table.print("  ");
  }

  private static void step(Console console, Story.Step step) {
    String time = "  " + TIME.format(step.at()) + "  ";
    Change.Heard heard = step.heard();
    if (heard != null) {
      console.line(time + heard(heard));
    }
    console.line((heard == null ? time : UNDER) + step.message());
    Console.Table pools = console.table();
    step.considered().forEach(pool -> pools.row(pool.pool(), pool.why()));
    pools.print(UNDER + "  ");
  }

  private static String heard(Change.Heard heard) {
    String said = heard.status().name().toLowerCase(Locale.ROOT).replace('_', ' ');
    String how =
        switch (heard.source()) {
          case WEBHOOK -> "by webhook";
          case PULL -> "in a pulled delivery";
          case CHECK -> "when asked";
          case POLL -> "when polled";
          case SCALE_SET -> "in a message to the scale set";
        };
    return "GitHub said \""
        + said
        + "\" "
        + how
        + (heard.delivery() == null ? "" : " (" + heard.delivery() + ")")
        + ".";
  }
}
