package io.runnel.ingest;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.github.GitHub;
import io.runnel.github.Hook;
import io.runnel.schemas.Finding;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.log.Events;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** All that the owning replica asks GitHub for one fleet: pull, poll, repair, re-runs and sets. */
final class Inquiries implements AutoCloseable {
  /** Long enough for the questions of one tick to be merged. */
  private static final Duration REPAIR_INTERVAL = Duration.ofMillis(250);

  private final Health health;
  private final Routines routines;

  /** Apart, so that a long list of repositories delays no pull. */
  private final Routines polls;

  private final Repair repair;
  private final Rerunner rerunner;
  private final Listeners listeners;

  Inquiries(
      FleetSources fleet,
      Cursors cursors,
      Events events,
      MeterRegistry meters,
      Instant started,
      Listeners.Manner manner) {
    GitHub github = requireNonNull(fleet.github());
    Appender updates = new Appender(fleet.name(), events, meters);
    health = new Health(fleet.name(), meters);
    routines = new Routines("ingest-" + fleet.name(), health);
    polls = new Routines("poll-" + fleet.name(), health);
    repair = new Repair(github, updates, health);
    listeners = new Listeners(fleet.name(), github, events, meters, manner);
    routines.repeat("repair", REPAIR_INTERVAL, repair);
    rerunner = new Rerunner(github, updates, manner.dryRun());
    routines.repeat("re-runs", REPAIR_INTERVAL, rerunner);

    FleetSources.Pull pull = fleet.pull();
    if (pull != null) {
      Instant listeningSince = fleet.hasWebhookSecret() ? started : null;
      for (Hook hook : pull.hooks()) {
        routines.repeat(
            "pull of " + hook,
            pull.interval(),
            new Puller(
                github,
                hook,
                cursors,
                new PulledEvents(updates),
                listeningSince,
                Clock.systemUTC()));
      }
    }
    FleetSources.Poll poll = fleet.poll();
    if (poll != null) {
      for (String repository : poll.repositories()) {
        polls.repeat(
            "poll of " + repository,
            poll.interval(),
            new Poller(github.runs(repository), updates, Clock.systemUTC()));
      }
    }
  }

  void ask(Request.Question question) {
    if (question instanceof Request.Listen wish) {
      listeners.listen(wish);
    } else if (question instanceof Request.StopListening stop) {
      listeners.stop(stop.set());
    } else if (question instanceof Request.RunAgain again) {
      rerunner.ask(again);
    } else {
      repair.ask(question);
    }
  }

  List<Finding> findings() {
    return health.findings();
  }

  @Override
  public void close() {
    listeners.close();
    polls.close();
    routines.close();
  }
}
