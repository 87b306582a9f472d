package io.runnel.actuator.target;

import static java.time.Duration.ofMinutes;

import io.runnel.actuator.ServedFleet;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.github.GitHub;
import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import io.runnel.github.scalesets.ScaleSets;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One pool's registrars at GitHub, in the scopes that its namespace is granted. */
final class GitHubRegistrars implements Registrar.Choice {
  private static final Duration GROUP_REMEMBERED = ofMinutes(10);

  /** Ten groups at GitHub's limit of 10,000 runners. */
  private static final int MAX_PAGES = 1_000;

  private record Group(Scope scope, @Nullable String name, long id, Instant until) {}

  private final ServedFleet fleet;
  private final String namespace;
  private final Map<SetId, SetRegistrar> sets = new ConcurrentHashMap<>();
  private volatile @Nullable Group group;

  GitHubRegistrars(ServedFleet fleet, String namespace) {
    this.fleet = fleet;
    this.namespace = namespace;
  }

  @Override
  public @Nullable Registrar of(PoolSpec pool) {
    return in(pool.scope(), pool.set());
  }

  @Override
  public @Nullable Registrar of(RunnerPod pod) {
    return in(pod.scope(), pod.set());
  }

  private @Nullable Registrar in(@Nullable Scope scope, @Nullable SetId set) {
    GitHub github = fleet.github();
    if (github == null || scope == null || !fleet.grants(namespace, scope)) {
      return null;
    }
    return set == null
        ? new Rest(this, scope, github.runners(scope))
        : sets.computeIfAbsent(set, unused -> new SetRegistrar(new ScaleSets(github, scope), set));
  }

  private synchronized long groupId(Scope scope, @Nullable String name, Runners runners) {
    Group known = group;
    if (known == null
        || !known.scope().equals(scope)
        || !Objects.equals(known.name(), name)
        || known.until().isBefore(Instant.now())) {
      known = new Group(scope, name, runners.groupId(name), Instant.now().plus(GROUP_REMEMBERED));
      group = known;
    }
    return known.id();
  }

  private record Rest(GitHubRegistrars memory, Scope scope, Runners runners) implements Registrar {
    @Override
    public Runners.JitResult register(String name, PoolSpec pool) {
      try {
        long groupId = memory.groupId(scope, pool.group(), runners);
        return runners.generateJitConfig(name, groupId, pool.labels());
      } catch (GitHubException e) {
        if (!e.isTemporary()) {
          memory.group = null;
        }
        throw e;
      }
    }

    @Override
    public Optional<Runners.Registration> find(String name, Priority priority) {
      return runners.find(name, priority);
    }

    @Override
    public List<Runners.Registration> listOffline() {
      List<Runners.Registration> offline = new ArrayList<>();
      boolean more = true;
      for (int number = 1; more && number <= MAX_PAGES; number++) {
        Runners.Page page = runners.list(number, Priority.CLEANUP);
        page.runners().stream().filter(it -> !it.isOnline() && !it.busy()).forEach(offline::add);
        more = page.hasNext();
      }
      return offline;
    }

    @Override
    public void confirmAccess(Priority priority) {
      runners.confirmAccess(priority);
    }

    @Override
    public Runners.Removal tryRemove(long id, Priority priority) {
      return runners.tryDelete(id, priority);
    }
  }
}
