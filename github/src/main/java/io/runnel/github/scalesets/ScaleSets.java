package io.runnel.github.scalesets;

import static io.runnel.github.scalesets.Service.SETS;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.runnel.github.GitHub;
import io.runnel.github.GitHubException;
import io.runnel.github.Runners;
import io.runnel.github.Text;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Scope;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The scale sets of one repository, organization or enterprise. It holds no state: the tokens are
 * kept by the {@link GitHub}.
 *
 * <p>Calls are safe from any thread, and fail with {@link GitHubException}. Those that return a
 * future do not block, and the others do. None is repeated, except once after a token is refused.
 */
@Internal
public final class ScaleSets {
  private static final long DEFAULT_GROUP = 1;

  private record Label(@Nullable String type, String name) {}

  private record Setting(boolean disableUpdate) {}

  private record Wish(
      String name,
      long runnerGroupId,
      List<Label> labels,
      @JsonProperty("RunnerSetting") Setting setting) {}

  private record Found(
      long id,
      String name,
      long runnerGroupId,
      @Nullable List<Label> labels,
      @Nullable String createdOn) {
    ScaleSet toSet() {
      return new ScaleSet(
          id,
          name,
          runnerGroupId,
          labels == null ? List.of() : labels.stream().map(Label::name).toList(),
          Envelopes.time(createdOn));
    }
  }

  private record Sets(Integer count, @Nullable List<Found> value) implements Reply.Counted<Found> {}

  private record Group(long id, String name) {}

  private record Groups(Integer count, @Nullable List<Group> value)
      implements Reply.Counted<Group> {}

  private final Service service;

  public ScaleSets(GitHub github, Scope scope) {
    this.service = new Service(github.serviceAccess(), scope);
  }

  /** The set of this name in the named group, or in the default one for null. */
  public Optional<ScaleSet> find(@Nullable String group, String name) {
    return Service.await(
        "find " + describe(name), groupId(group).thenCompose(id -> find(id, name)));
  }

  /** A set that is made has its name and these labels. One that is found is left as it is. */
  public CompletableFuture<ScaleSet> obtain(
      @Nullable String group, String name, List<String> labels) {
    return groupId(group)
        .thenCompose(
            id ->
                find(id, name)
                    .thenCompose(
                        found ->
                            found.isPresent()
                                ? completedFuture(found.get())
                                : create(id, name, labels)));
  }

  /** Fails with SESSION_TAKEN while another is open, even one of the same owner. */
  public CompletableFuture<Session> openSession(long setId, String owner) {
    return Session.open(service, setId, owner);
  }

  /** Ends a session, whoever opened it. Succeeds also if it or its set is gone already. */
  public CompletableFuture<Void> closeSession(long setId, UUID sessionId) {
    return Session.close(service, setId, sessionId);
  }

  /** Needs no session, so any number of clusters can serve one set. */
  public SetRunners runners(long setId) {
    return new SetRunners(service, setId);
  }

  /** The service lists a whole scope's runners anyway, so one call serves every set. */
  public List<Runners.Registration> runnersOfAllSets() {
    return SetRunners.ofAllSets(service);
  }

  /** Needs no set, so it also works for a runner whose set has been deleted. */
  public Runners.Removal removeRunner(long id) {
    return SetRunners.delete(service, id);
  }

  /** Of any runner of the scope, so also of one from before its set was made again. */
  public Optional<String> nameOfRunner(long id) {
    return SetRunners.nameOf(service, id);
  }

  private CompletableFuture<Optional<ScaleSet>> find(long groupId, String name) {
    Request request =
        Request.of("find_scale_set", "find " + describe(name), "GET", SETS)
            .with("runnerGroupId", groupId)
            .with("name", name);
    return service
        .send(request)
        .thenApply(
            reply ->
                reply.list(Sets.class).stream()
                    .filter(set -> set.name().equalsIgnoreCase(name))
                    .findFirst()
                    .map(Found::toSet));
  }

  private CompletableFuture<ScaleSet> create(long groupId, String name, List<String> labels) {
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<Label> all =
        Stream.concat(Stream.of(name), labels.stream())
            .filter(seen::add)
            .map(label -> new Label("System", label))
            .toList();
    // A pod has its runner's version from its image, and would update itself for every job.
    Request request =
        Request.of("create_scale_set", "create " + describe(name), "POST", SETS)
            .sending(new Wish(name, groupId, all, new Setting(true)));
    // Another process may have been first.
    return service
        .send(request)
        .thenCompose(
            reply ->
                reply.status() == 400 || reply.status() == 409
                    ? find(groupId, name).thenApply(found -> found.orElseThrow(reply::failure))
                    : completedFuture(reply.as(Found.class).toSet()));
  }

  private CompletableFuture<Long> groupId(@Nullable String name) {
    Scope scope = service.scope();
    if (name == null || scope.kind() == Scope.Kind.REPOSITORY) {
      return completedFuture(DEFAULT_GROUP);
    }
    String group = "runner group \"" + Text.printable(name) + "\"";
    Request request =
        Request.of(
                "find_scale_set_group",
                "find the " + group + " of the " + scope,
                "GET",
                "/_apis/runtime/runnergroups/")
            .with("groupName", name);
    return service
        .send(request)
        .thenApply(
            reply ->
                reply.list(Groups.class).stream()
                    .filter(found -> found.name().equalsIgnoreCase(name))
                    .findFirst()
                    .orElseThrow(
                        () ->
                            new GitHubException(
                                404,
                                "The "
                                    + scope
                                    + " has no "
                                    + group
                                    + ". Create it, or name another."))
                    .id());
  }

  private String describe(String name) {
    return "the scale set \"" + Text.printable(name) + "\" of the " + service.scope();
  }
}
