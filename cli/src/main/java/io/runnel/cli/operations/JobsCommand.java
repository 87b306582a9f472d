package io.runnel.cli.operations;

import io.runnel.cli.api.JobInfo;
import io.runnel.cli.api.Jobs;
import io.runnel.cli.command.ClientCommand;
import io.runnel.cli.command.Console;
import io.runnel.schemas.Internal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "jobs",
    description =
        "List jobs, oldest first: those that have not ended, unless --state says otherwise.")
@Internal
public final class JobsCommand extends ClientCommand {
  @Option(
      names = "--state",
      paramLabel = "STATE",
      split = ",",
      description =
          "unmatched, waiting, backlog, reserved, running, completed or expired; queued for unmatched, backlog and reserved; or all. Ended jobs are those of the last hour, or of --newer-than.")
  List<String> states = new ArrayList<>();

  @Option(
      names = "--older-than",
      paramLabel = "AGE",
      description = "Queued at least this long ago, such as 10m.")
  @Nullable Duration olderThan;

  @Option(
      names = "--newer-than",
      paramLabel = "AGE",
      description = "Queued less than this long ago.")
  @Nullable Duration newerThan;

  @Option(
      names = "--pool",
      paramLabel = "POOL",
      description = "Reserved or run in this pool, given by id or by name.")
  @Nullable String pool;

  @Option(names = "--repository", paramLabel = "OWNER/NAME", description = "From this repository.")
  @Nullable String repository;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "List at most this many, up to 10000. Default: 100.")
  @Nullable Integer limit;

  @Override
  protected int run(Console console) throws InterruptedException {
    Map<String, String> query = new HashMap<>();
    Optional.of(String.join(",", states))
        .filter(list -> !list.isEmpty())
        .ifPresent(list -> query.put("state", list));
    Optional.ofNullable(olderThan).ifPresent(age -> query.put("olderThan", age.toMillis() + "ms"));
    Optional.ofNullable(newerThan).ifPresent(age -> query.put("newerThan", age.toMillis() + "ms"));
    Optional.ofNullable(pool).ifPresent(id -> query.put("pool", id));
    Optional.ofNullable(repository).ifPresent(name -> query.put("repository", name));
    Optional.ofNullable(limit).ifPresent(most -> query.put("limit", most.toString()));
    Jobs jobs = client().get("jobs", query, Jobs.class);
    if (json) {
      console.json(jobs);
    } else if (jobs.total() == 0) {
      console.line(
          query.isEmpty()
              ? "No job is queued or running. For those that have ended, add --state all."
              : "No such jobs.");
    } else {
      table(console, jobs.jobs(), jobs.at()).print();
      if (jobs.total() > jobs.jobs().size()) {
        stderr()
            .line(
                "These are the oldest "
                    + jobs.jobs().size()
                    + " of "
                    + jobs.total()
                    + ". Narrow the filter, or raise --limit.");
      }
    }
    if (jobs.readBackTo() != null) {
      stderr()
          .line(
              "Jobs that ended before "
                  + jobs.readBackTo()
                  + " are too far back to list. runnel report and runnel export read the whole log.");
    }
    return 0;
  }

  static Console.Table table(Console console, List<JobInfo> jobs, Instant now) {
    Console.Table table = console.table("JOB STATE REASON AGE POOL RUNNER REPOSITORY NAME");
    for (JobInfo job : jobs) {
      table.row(
          job.id(),
          job.state().code(),
          job.reason().code(),
          Console.age(job.queuedAt(), now),
          job.pool(),
          job.runner(),
          job.repository(),
          job.name());
    }
    return table;
  }
}
