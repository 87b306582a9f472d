package io.runnel.cli.run;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.cli.api.Waiting;
import io.runnel.cli.config.CheckRunsConfig;
import io.runnel.github.CheckRun;
import io.runnel.github.GitHub;
import io.runnel.github.GitHubException;
import io.runnel.github.RateLimitedException;
import io.runnel.scaler.Decisions;
import io.runnel.scaler.FleetView;
import io.runnel.scaler.NotReadyException;
import io.runnel.scaler.Scaler;
import io.runnel.schemas.Finding;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a check on the commit of each run that has waited too long, while this scaler decides. */
final class CheckRuns implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CheckRuns.class);
  private static final Duration LONGEST_ROUND = ofSeconds(15);
  private static final int RUNS_PER_ROUND = 10;

  /** GitHub allows 500 calls an hour that make content. Each check needs one more to end it. */
  private static final int TEXTS_PER_HOUR = 200;

  private static final Duration AFTER_REFUSAL = ofMinutes(10);
  private static final Duration LOOK_BACK = ofDays(1);
  private static final int LOOK_BACK_OFFSETS = 100_000;
  private static final int MOST_INHERITED = 500;
  private static final int MOST_REFUSED_ENDINGS = 6;

  private record Run(String repository, long id) {
    static Run of(JobFacts facts) {
      return new Run(facts.repository(), facts.runId());
    }
  }

  /** What is known of a run's check. */
  private static final class Notice {
    @Nullable CheckRun check;
    CheckRun.@Nullable Output shown;
    Instant notBefore = Instant.EPOCH;
    boolean isPublic;
    int refusedEndings;
  }

  private final String fleet;
  private final CheckRunsConfig config;
  private final GitHub github;
  private final Scaler scaler;
  private final Decisions decisions;
  private final Map<Run, Notice> notices = new LinkedHashMap<>();
  private final Deque<Instant> written = new ArrayDeque<>();
  private final ScheduledExecutorService thread;
  private boolean inCharge;
  private volatile @Nullable String failure;

  CheckRuns(
      String fleet, CheckRunsConfig config, GitHub github, Scaler scaler, Decisions decisions) {
    this.fleet = fleet;
    this.config = config;
    this.github = github;
    this.scaler = scaler;
    this.decisions = decisions;
    thread =
        Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "check-runs-" + fleet));
    long pause = Math.min(config.after().toMillis(), LONGEST_ROUND.toMillis());
    var unused = thread.scheduleWithFixedDelay(this::round, pause, pause, TimeUnit.MILLISECONDS);
  }

  Finding finding() {
    String subject = "fleet " + fleet + ": check runs";
    String cause = failure;
    return cause == null
        ? Finding.ok(subject, "No call for them is failing.")
        : Finding.warning(
            subject,
            cause,
            "The App needs Checks: write and Actions: read. Jobs run as usual meanwhile.");
  }

  private void round() {
    try {
      if (!scaler.decides(fleet)) {
        inCharge = false;
        notices.clear();
        return;
      }
      FleetView view = scaler.view(fleet);
      if (!inCharge) {
        inherit();
        inCharge = true;
      }
      keepUp(wanted(view));
    } catch (NotReadyException e) {
      LOG.debug("No check runs for the fleet {} in this round", fleet, e);
    } catch (GitHubException e) {
      fail(e);
    } catch (RuntimeException e) {
      if (!thread.isShutdown()) {
        LOG.error("Unexpected failure in the check runs of {}.", fleet, e);
      }
    }
  }

  private Map<Run, CheckRun.Output> wanted(FleetView view) {
    Instant overdue = Instant.now().minus(config.after());
    Map<Run, List<Job>> waiting = new LinkedHashMap<>();
    view.forEachJob(
        job -> {
          if (job.state().isQueued()
              && job.standing().queuedAt().isBefore(overdue)
              && isEligible(job.facts())
              && !(job.state() == JobState.UNMATCHED
                  && Waiting.isForGitHub(job.facts().labels()))) {
            waiting.computeIfAbsent(Run.of(job.facts()), run -> new ArrayList<>()).add(job);
          }
        });
    Map<PoolId, Pool> pools =
        view.pools().stream().collect(Collectors.toMap(Pool::id, pool -> pool));
    Map<Run, CheckRun.Output> wanted = new LinkedHashMap<>();
    waiting.forEach((run, jobs) -> wanted.put(run, WaitNotice.of(jobs, pools)));
    return wanted;
  }

  private boolean isEligible(JobFacts facts) {
    return facts.runId() > 0
        && !facts.labels().isEmpty()
        && (config.publicRepositories() || !facts.publicRepository());
  }

  /** The last scaler may have left a check open on any run whose job stopped waiting late. */
  private void inherit() {
    Instant now = Instant.now();
    Map<Long, Instant> stoppedWaiting = new HashMap<>();
    var unused =
        decisions.backFrom(
            fleet,
            now,
            LOOK_BACK_OFFSETS,
            decision -> {
              for (Change change : decision.changes()) {
                if (change instanceof Change.JobChange job) {
                  JobFacts facts = job.facts();
                  if (!job.state().isQueued()) {
                    stoppedWaiting.put(job.jobId(), decision.at());
                  } else if (facts != null
                      && isEligible(facts)
                      && stoppedWaiting
                          .getOrDefault(job.jobId(), now)
                          .isAfter(facts.createdAt().plus(config.after()))) {
                    notices.putIfAbsent(Run.of(facts), new Notice());
                  }
                }
              }
              return notices.size() < MOST_INHERITED && decision.at().isAfter(now.minus(LOOK_BACK));
            });
  }

  /** Endings go first, so that no check stays open for want of calls. */
  private void keepUp(Map<Run, CheckRun.Output> wanted) {
    Instant now = Instant.now();
    written.removeIf(at -> at.isBefore(now.minus(ofHours(1))));
    Stream.concat(
            notices.entrySet().stream()
                .filter(
                    it -> !wanted.containsKey(it.getKey()) && now.isAfter(it.getValue().notBefore))
                .map(Map.Entry::getKey)
                .limit(RUNS_PER_ROUND),
            wanted.keySet().stream()
                .filter(
                    run -> {
                      Notice notice = notices.get(run);
                      return notice == null
                          || (!Objects.equals(notice.shown, wanted.get(run))
                              && !notice.isPublic
                              && now.isAfter(notice.notBefore));
                    })
                .limit(Math.min(RUNS_PER_ROUND / 2, TEXTS_PER_HOUR - written.size())))
        .toList()
        .forEach(run -> write(run, wanted.get(run), now));
  }

  /** With no text, it ends the check. */
  private void write(Run run, CheckRun.@Nullable Output text, Instant now) {
    Notice notice = notices.computeIfAbsent(run, first -> new Notice());
    try {
      CheckRun check =
          notice.check == null ? github.checkRun(run.repository(), run.id()) : notice.check;
      notice.check = check;
      if (text == null) {
        if (notice.shown != null || check.isOpen()) {
          check.complete(WaitNotice.OVER);
        }
      } else if (check.isPublic() && !config.publicRepositories()) {
        // A scale set does not say whether a repository is public.
        notice.isPublic = true;
      } else {
        check.show(text);
        written.add(now);
        notice.shown = text;
        failure = null;
      }
    } catch (GitHubException e) {
      // One owner that is out of reach, or of calls, must not hold up the others.
      boolean passing = e.isTemporary() || e instanceof RateLimitedException;
      notice.notBefore =
          e instanceof RateLimitedException limit
              ? limit.retryAt()
              : now.plus(passing ? LONGEST_ROUND : AFTER_REFUSAL);
      fail(e);
      if (text != null || passing || ++notice.refusedEndings < MOST_REFUSED_ENDINGS) {
        return;
      }
    }
    if (text == null) {
      notices.remove(run);
    }
  }

  private void fail(GitHubException e) {
    if (failure == null && !thread.isShutdown()) {
      LOG.warn("In {}, check runs: {}", fleet, e.getMessage());
    }
    failure = e.getMessage();
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
