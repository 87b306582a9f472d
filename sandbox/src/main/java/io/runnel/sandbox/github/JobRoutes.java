package io.runnel.sandbox.github;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The API of repositories, runs and jobs. */
record JobRoutes(Accounts accounts, Jobs jobs, Payloads payloads) {
  private static final int MOST_FILTERED_RUNS = 1000;

  Reply repository(Request request) {
    return Reply.ok(payloads.repository(accounts.repository(request.scope().name())));
  }

  Reply runs(Request request) {
    Optional<String> status = request.query("status");
    List<Run> runs =
        jobsOf(request).collect(Collectors.groupingBy(Job::runId)).values().stream()
            .map(Run::new)
            .filter(
                run ->
                    status
                        .map(s -> s.equals(run.fate().status) || s.equals(run.fate().conclusion))
                        .orElse(true))
            .sorted(Comparator.comparingLong(Run::id).reversed())
            .limit(status.isPresent() ? MOST_FILTERED_RUNS : Long.MAX_VALUE)
            .toList();
    return request.counted("workflow_runs", runs, payloads::run);
  }

  Reply run(Request request) {
    return Reply.ok(payloads.run(findRun(request)));
  }

  Reply jobsOfRun(Request request) {
    Run run = findRun(request);
    boolean onlyFirst = request.http().path().contains("/attempts/1/");
    boolean all = onlyFirst || request.query("filter").filter("all"::equals).isPresent();
    List<Job> listed =
        IntStream.rangeClosed(all ? 1 : run.attempt(), onlyFirst ? 1 : run.attempt())
            .mapToObj(run::listed)
            .flatMap(List::stream)
            .toList();
    Set<Job> originals = Set.copyOf(run.jobs());
    return request.counted(
        "jobs", listed, job -> payloads.job(originals.contains(job) ? jobs.shown(job) : job));
  }

  Reply rerunJob(Request request) {
    Job job = findJob(request);
    jobs.rerun(
        job.runId(),
        run -> {
          if (job.attempt() != run.attempt()) {
            throw new Refusal(403, "Only jobs from the current attempt can be re-run");
          }
          return List.of(job);
        });
    return new Reply(201, Json.object());
  }

  Reply rerunFailedJobs(Request request) {
    jobs.rerun(
        findRun(request).id(),
        run -> {
          List<Job> failed =
              run.current().stream().filter(job -> job.fate() != Fate.SUCCEEDED).toList();
          if (failed.isEmpty()) {
            throw new Refusal(403, "This workflow run cannot be retried");
          }
          return failed;
        });
    return new Reply(201, Json.object());
  }

  Reply job(Request request) {
    return Reply.ok(payloads.job(jobs.shown(findJob(request))));
  }

  private Job findJob(Request request) {
    long id = request.id();
    return jobsOf(request).filter(job -> job.id() == id).findFirst().orElseThrow(Refusal::notFound);
  }

  private Run findRun(Request request) {
    long id = request.id();
    List<Job> members = jobsOf(request).filter(job -> job.runId() == id).toList();
    if (members.isEmpty()) {
      throw Refusal.notFound();
    }
    return new Run(members);
  }

  private Stream<Job> jobsOf(Request request) {
    String repository = request.scope().name();
    return jobs.all().stream().filter(job -> job.spec().repository().equalsIgnoreCase(repository));
  }
}
