package io.runnel.cli.hub;

import io.runnel.actuator.target.Registrar;
import io.runnel.cli.api.Json;
import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.github.RateLimitedException;
import io.runnel.github.Runners;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Has the hub register and remove a joined cluster's runners. */
record HubRegistrar(HubClient hub, String fleet, Scope scope, @Nullable SetId set)
    implements Registrar {
  /** An errand may take several calls to GitHub. */
  private static final Duration PATIENCE = Duration.ofSeconds(50);

  @Override
  public Runners.JitResult register(String name, @Nullable String group, List<String> labels) {
    Runners.Registered runner =
        ask(new Errand.Register(name, group, labels), Errand.Registered.class).runner();
    return runner == null ? new Runners.NameTaken() : runner;
  }

  @Override
  public Optional<Runners.Registration> find(String name, Priority priority) {
    return ask(new Errand.Find(name, priority), Errand.Found.class).runners().stream().findFirst();
  }

  @Override
  public List<Runners.Registration> listOffline() {
    return ask(new Errand.ListOffline(), Errand.Found.class).runners();
  }

  @Override
  public List<String> listFree() {
    return ask(new Errand.ListFree(), Errand.Named.class).names();
  }

  @Override
  public boolean hasDropped(String name, Instant made) {
    return ask(new Errand.HasDropped(name, made), Errand.Verdict.class).holds();
  }

  @Override
  public void confirmAccess(Priority priority) {
    var unused = ask(new Errand.ConfirmAccess(priority), Errand.Verdict.class);
  }

  @Override
  public Runners.Removal tryRemove(long id, Priority priority) {
    // Anything but BUSY lets the pod go, so an answer that says nothing must not pass.
    return Objects.requireNonNull(
        ask(new Errand.Remove(id, priority), Errand.Removed.class).removal());
  }

  private <T extends Record> T ask(Errand<T> errand, Class<T> answer) {
    byte[] request = Json.MAPPER.writeValueAsBytes(new Errand.Request(scope, set, errand));
    try {
      return HubClient.await(hub.post(Routes.of(fleet, Routes.RUNNERS), request, answer, PATIENCE));
    } catch (HubClient.Failed e) {
      Routes.Problem problem = e.problem;
      if (problem != null && problem.retryAt() != null) {
        throw new RateLimitedException("The hub waits for GitHub's rate limit.", problem.retryAt());
      }
      throw new GitHubException(
          problem != null && problem.github() != null ? problem.github() : e.status,
          String.valueOf(e.getMessage()));
    }
  }
}
