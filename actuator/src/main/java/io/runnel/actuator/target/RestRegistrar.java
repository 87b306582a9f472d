package io.runnel.actuator.target;

import static java.time.Duration.ofMinutes;

import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Registers classic runners through GitHub's REST API. */
final class RestRegistrar implements GitHubRegistrar {
  private static final Duration GROUP_REMEMBERED = ofMinutes(10);

  /** Ten groups at GitHub's limit of 10,000 runners. */
  private static final int MAX_PAGES = 1_000;

  private record Group(long id, Instant until) {}

  private final Runners runners;

  /** By name, which is empty for the default one. */
  private final Map<String, Group> groups = new ConcurrentHashMap<>();

  RestRegistrar(Runners runners) {
    this.runners = runners;
  }

  @Override
  public Runners.JitResult register(String name, @Nullable String group, List<String> labels) {
    try {
      return runners.generateJitConfig(name, idOf(group), labels);
    } catch (GitHubException e) {
      if (!e.isTemporary()) {
        groups.clear();
      }
      throw e;
    }
  }

  private long idOf(@Nullable String group) {
    return groups
        .compute(
            Objects.toString(group, ""),
            (name, known) ->
                known != null && known.until().isAfter(Instant.now())
                    ? known
                    : new Group(runners.groupId(group), Instant.now().plus(GROUP_REMEMBERED)))
        .id();
  }

  @Override
  public Optional<String> nameOf(long id, Priority priority) {
    return runners.get(id, priority).map(Runners.Registration::name);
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
