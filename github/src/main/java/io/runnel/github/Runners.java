package io.runnel.github;

import io.runnel.schemas.Internal;
import io.runnel.schemas.Scope;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The self-hosted runners of one repository, organization or enterprise. */
public final class Runners {
  private static final String PATH = "/actions/runners";

  /** A runner as GitHub lists it. Its status is "online" or "offline". */
  public record Registration(long id, String name, String status, boolean busy) {
    public boolean isOnline() {
      return "online".equals(status);
    }
  }

  /** One page of registrations, and how many there are on all pages. */
  public record Page(List<Registration> runners, int totalCount, boolean hasNext) {}

  /** What came of asking for a just-in-time configuration. */
  public sealed interface JitResult {}

  /** The runner is registered. Its configuration is a secret that GitHub never gives again. */
  public record Registered(long id, String encodedJitConfig) implements JitResult {
    @Override
    public String toString() {
      return "runner " + id;
    }
  }

  /** The name is in use, as after a lost answer. Find that runner, delete it, and ask anew. */
  public record NameTaken() implements JitResult {}

  /** What came of a deletion. Only BUSY forbids deleting the pod, since NOT_FOUND is confirmed. */
  public enum Removal {
    REMOVED,
    NOT_FOUND,
    BUSY
  }

  private record JitRequest(
      String name, long runnerGroupId, List<String> labels, String workFolder) {}

  private record JitAnswer(Registration runner, String encodedJitConfig) {}

  private record Listed(int totalCount, List<Registration> runners) {}

  private final RestClient api;
  private final Scope scope;

  Runners(RestClient api, Scope scope) {
    this.api = api;
    this.scope = scope;
  }

  /** Registers a one-job runner, at the highest priority. GitHub adds no label to those given. */
  public JitResult generateJitConfig(String name, long groupId, List<String> labels) {
    Answer answer =
        api.send(
            Call.of(
                "generate_jit_config",
                "POST",
                scope,
                PATH + "/generate-jitconfig",
                new JitRequest(name, groupId, labels, "_work"),
                Priority.START));
    if (answer.status() == 409) {
      return new NameTaken();
    }
    JitAnswer created = answer.as(JitAnswer.class);
    if (created.encodedJitConfig().isBlank()) {
      throw answer.unreadable();
    }
    return new Registered(created.runner().id(), created.encodedJitConfig());
  }

  public Optional<Registration> find(String name, Priority priority) {
    Call call = listing(priority).with("name", name);
    return api.all(call, Listed.class, Listed::runners).stream()
        .filter(runner -> name.equalsIgnoreCase(runner.name()))
        .findFirst();
  }

  /** Empty only if the runner has gone. Throws if the credentials merely cannot see it. */
  public Optional<Registration> get(long id, Priority priority) {
    Optional<Registration> found = api.find(getting(id, priority), Registration.class);
    if (found.isEmpty()) {
      confirmAccess(priority);
    }
    return found;
  }

  /** Throws unless the credentials can see the scope's runners. Without access GitHub says 404. */
  public void confirmAccess(Priority priority) {
    var unused = api.send(listing(priority).with("per_page", 1)).as(Listed.class);
  }

  /** Pages hold 100 and count from 1. Deleting a runner moves the later ones up. */
  public Page list(int page, Priority priority) {
    Call call = listing(priority).with("per_page", RestClient.PAGE_SIZE).with("page", page);
    Answer answer = api.send(call);
    Listed listed = answer.as(Listed.class);
    return new Page(listed.runners(), listed.totalCount(), answer.nextQuery() != null);
  }

  public Removal delete(long id, Priority priority) {
    Removal removal = tryDelete(id, priority);
    if (removal == Removal.NOT_FOUND) {
      confirmAccess(priority);
    }
    return removal;
  }

  /** Leaves it to the caller to confirm a NOT_FOUND. */
  @Internal
  public Removal tryDelete(long id, Priority priority) {
    Answer answer =
        api.send(Call.of("delete_runner", "DELETE", scope, PATH + "/" + id, null, priority));
    return switch (answer.status()) {
      case 204 -> Removal.REMOVED;
      case 404 -> {
        if (api.find(getting(id, priority), Registration.class).isPresent()) {
          throw answer.failure();
        }
        yield Removal.NOT_FOUND;
      }
      // The wording varies, and taking any 422 for busy errs on the side of the job.
      case 422 -> Removal.BUSY;
      default -> throw answer.failure();
    };
  }

  /**
   * The id of the named group, or of the default one for null. Throws if there is no such group.
   */
  public long groupId(@Nullable String name) {
    return new RunnerGroups(api).idOf(scope, name);
  }

  private Call getting(long id, Priority priority) {
    return Call.get("get_runner", scope, PATH + "/" + id, priority);
  }

  private Call listing(Priority priority) {
    return Call.get("list_runners", scope, PATH, priority);
  }
}
