package io.runnel.ingest;

import io.runnel.github.Deliveries;
import io.runnel.github.Deliveries.Attempt;
import io.runnel.github.GitHub;
import io.runnel.github.GitHubException;
import io.runnel.github.Hook;
import io.runnel.github.HookSettings;
import io.runnel.github.Priority;
import io.runnel.github.Quota;
import io.runnel.github.RateLimitedException;
import io.runnel.github.RunnerGroups.Restricted;
import io.runnel.github.Text;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Finding.Level;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks GitHub whether a fleet is set up to hear of its jobs and to run them. It only reads. */
public final class Diagnosis {
  private final FleetSources fleet;
  private final BiPredicate<Scope, Restricted> hasPool;
  private final boolean needsHook;
  private final List<Finding> findings = new ArrayList<>();

  private Diagnosis(FleetSources fleet, BiPredicate<Scope, Restricted> hasPool, boolean needsHook) {
    this.needsHook = needsHook;
    this.fleet = fleet;
    this.hasPool = hasPool;
  }

  /**
   * Blocks for a few calls to each hook, polled repository and scope.
   *
   * @param scopes where the fleet's pools register their runners
   */
  public static List<Finding> of(FleetSources fleet, Collection<Scope> scopes) {
    return new Diagnosis(fleet, (scope, group) -> true, true).findings(scopes);
  }

  /** The same, but silent about runner groups and hooks that none of these pools needs. */
  @Internal
  public static List<Finding> ofPools(FleetSources fleet, Collection<PoolSpec> pools) {
    return new Diagnosis(
            fleet,
            (scope, group) -> pools.stream().anyMatch(pool -> isIn(pool, scope, group)),
            pools.isEmpty()
                ? fleet.hasWebhookSecret()
                : pools.stream().anyMatch(pool -> pool.set() == null))
        .findings(pools.stream().map(PoolSpec::scope).filter(Objects::nonNull).toList());
  }

  private static boolean isIn(PoolSpec pool, Scope scope, Restricted group) {
    return scope.equals(pool.scope())
        && (pool.group() == null ? group.isDefault() : group.name().equalsIgnoreCase(pool.group()));
  }

  private List<Finding> findings(Collection<Scope> scopes) {
    examine(new LinkedHashSet<>(scopes));
    return List.copyOf(findings);
  }

  private void examine(Set<Scope> scopes) {
    GitHub github = fleet.github();
    if (github == null) {
      add(
          Level.WARNING,
          "credentials",
          "There are none, so a lost delivery is never recovered and a doubtful job is never checked.",
          "Give the fleet a token or an app, and list its hook under pull.hooks.");
      return;
    }
    if (!check(
        Level.FAULT,
        "credentials",
        "Check the fleet's url, its token or app, and HTTPS_PROXY.",
        () -> {
          github.checkCredentials();
          return "GitHub accepts them.";
        })) {
      return;
    }
    scopes.forEach(scope -> runners(github, scope));
    FleetSources.Pull pull = fleet.pull();
    FleetSources.Poll poll = fleet.poll();
    if (pull != null) {
      pull.hooks().forEach(hook -> hook(github, hook));
    }
    if (poll != null) {
      poll.repositories()
          .forEach(
              repository ->
                  check(
                      Level.FAULT,
                      "runs of " + repository,
                      "Check the name, and grant the credentials Actions: read on it.",
                      () ->
                          github.runs(repository).unfinished(Priority.PULL).size()
                              + " are unfinished."));
    }
    if (needsHook && pull == null && poll == null) {
      unrecovered(github, scopes);
    }
    github.quotas().forEach(this::quota);
  }

  private void runners(GitHub github, Scope scope) {
    String permission =
        switch (scope.kind()) {
          case REPOSITORY -> "Administration: write (classic scope repo)";
          case ORGANIZATION -> "Self-hosted runners: write (classic scope admin:org)";
          case ENTERPRISE -> "the classic scope manage_runners:enterprise";
        };
    boolean listed =
        check(
            Level.WARNING,
            "runners of " + scope,
            "To start or clean up runners there, grant the credentials " + permission + ".",
            () ->
                "The credentials can list them: "
                    + github.runners(scope).list(1, Priority.PULL).totalCount()
                    + " are registered.");
    if (listed && scope.kind() != Scope.Kind.REPOSITORY) {
      try {
        github.groups().restricted(scope, Priority.PULL).stream()
            .filter(group -> hasPool.test(scope, group))
            .forEach(group -> restricted(scope, group));
      } catch (GitHubException e) {
        failed(
            Level.WARNING,
            "runner groups of " + scope,
            e,
            "Grant the credentials " + permission + ".");
      }
    }
  }

  private void restricted(Scope scope, Restricted group) {
    add(
        Level.WARNING,
        "runner group " + Text.printable(group.name()) + " of " + scope,
        "GitHub gives its runners only the jobs of "
            + Text.printable(group.workflows().toString())
            + ". A job's event does not show its workflow's path, so a pool in this group also starts runners for other jobs that fit it, which those runners never get.",
        "Give such a pool a label of its own, and let no other workflow's runs-on fit its labels; or list only those workflows' repositories in its repositories.");
  }

  private void hook(GitHub github, Hook hook) {
    Deliveries log = github.deliveries(hook);
    String access =
        hook.scope() == null
            ? "Only an App can read its own hook: give the fleet its app in place of a token."
            : "Check the hook's id, and grant the credentials Webhooks: read (classic scope admin:org_hook, or repo).";
    try {
      HookSettings settings = log.settings();
      if (!settings.active()) {
        add(
            Level.FAULT,
            hook.toString(),
            "It is not active, so GitHub sends and logs nothing.",
            "Tick Active in its settings.");
      } else if (!settings.sendsJobs()) {
        add(
            Level.FAULT,
            hook.toString(),
            "It does not send workflow_job, only "
                + Text.printable(settings.events().toString())
                + ".",
            "Tick Workflow jobs among its events.");
      } else {
        add(Level.OK, hook.toString(), "It is active and sends workflow_job.", null);
      }
      deliveries(hook, log.list(null).attempts());
    } catch (GitHubException e) {
      failed(Level.FAULT, hook.toString(), e, access);
    }
  }

  private void deliveries(Hook hook, List<Attempt> attempts) {
    String subject = "deliveries of " + hook;
    Attempt last = attempts.stream().filter(Attempt::isAboutJob).findFirst().orElse(null);
    if (last == null) {
      add(
          Level.OK,
          subject,
          "The log can be read, so lost ones can be recovered. It shows no recent job.",
          null);
    } else if (fleet.hasWebhookSecret() && !last.succeeded()) {
      add(
          Level.WARNING,
          subject,
          "The last one, at %s, failed with %d (%s). Pull recovers such deliveries, at one call each."
              .formatted(
                  last.deliveredAt(),
                  last.statusCode(),
                  Text.printable(String.valueOf(last.status()))),
          last.statusCode() == 401
              ? "Give the hook and the fleet the same secret."
              : "Check that the hook's URL leads to Runnel's webhook port.");
    } else {
      add(
          Level.OK,
          subject,
          "The log can be read, so lost ones can be recovered. The last was at "
              + last.deliveredAt()
              + ".",
          null);
    }
  }

  /** With no hook named in the configuration, looks for the ones that could be. */
  private void unrecovered(GitHub github, Set<Scope> scopes) {
    List<String> candidates = new ArrayList<>();
    for (Scope scope : scopes) {
      if (scope.kind() == Scope.Kind.ENTERPRISE) {
        continue;
      }
      try {
        List<HookSettings> hooks =
            github.hooks(scope, Priority.PULL).stream()
                .filter(hook -> hook.active() && hook.sendsJobs())
                .toList();
        hooks.forEach(
            hook ->
                candidates.add(
                    "{%s: %s, id: %d}"
                        .formatted(
                            scope.kind().name().toLowerCase(Locale.ROOT),
                            scope.name(),
                            hook.id())));
        if (hooks.isEmpty()) {
          add(
              Level.WARNING,
              "hooks of " + scope,
              "None that the credentials can see is active and sends workflow_job.",
              "Add one with the event Workflow jobs, unless an App's hook or one of a wider scope sends it.");
        }
      } catch (GitHubException e) {
        failed(
            Level.WARNING,
            "hooks of " + scope,
            e,
            "Grant the credentials Webhooks: read (classic scope admin:org_hook, or repo).");
      }
    }
    add(
        Level.WARNING,
        "lost deliveries",
        "GitHub never retries one, and this fleet neither pulls nor polls, so a job whose queued event is lost gets no runner.",
        candidates.isEmpty()
            ? "List the hook under pull.hooks. An enterprise's hook has no delivery log: use an organization's or an App's."
            : "Add to the fleet: pull: {hooks: [" + String.join(", ", candidates) + "]}");
  }

  private void quota(Quota quota) {
    String left =
        "%d of %d calls are left until %s."
            .formatted(quota.remaining(), quota.limit(), quota.resetsAt());
    String subject = "quota of the " + quota.name();
    String fix =
        "Use an App or a token that nothing else uses, take webhooks rather than pull them, or lengthen the pull and poll intervals.";
    if (!quota.isCore()) {
      if (quota.remaining() == 0) {
        add(
            Level.FAULT,
            subject,
            left + " The calls that GitHub counts there wait until then.",
            "Use an App or a token that nothing else uses.");
      } else {
        add(Level.OK, subject, left, null);
      }
    } else if (quota.availableTo(Priority.PULL) == 0) {
      add(Level.FAULT, subject, left + " Pull, poll and repair wait until then.", fix);
    } else if (quota.availableTo(Priority.REPAIR) == 0) {
      add(
          Level.WARNING,
          subject,
          left + " Repair and clean-up wait until then, and pull is next.",
          fix);
    } else if (quota.availableTo(Priority.CLEANUP) == 0) {
      add(Level.WARNING, subject, left + " Clean-up waits until then, and repair is next.", fix);
    } else {
      add(Level.OK, subject, left, null);
    }
  }

  private boolean check(Level ifFailed, String subject, String fix, Supplier<String> call) {
    try {
      add(Level.OK, subject, call.get(), null);
      return true;
    } catch (GitHubException e) {
      failed(ifFailed, subject, e, fix);
      return false;
    }
  }

  private void failed(Level level, String subject, GitHubException e, String fix) {
    add(
        level,
        subject,
        String.valueOf(e.getMessage()),
        e instanceof RateLimitedException
            ? "Wait until then, and see what else spends this quota."
            : fix);
  }

  private void add(Level level, String subject, String message, @Nullable String fix) {
    findings.add(new Finding(level, "fleet " + fleet.name() + ": " + subject, message, fix));
  }
}
