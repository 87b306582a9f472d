package io.runnel.cli.hub;

import io.runnel.actuator.target.GitHubRegistrar;
import io.runnel.actuator.target.Registrar;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A registrar that shows and touches only the runners whose names are one cluster's. */
record OwnRunners(GitHubRegistrar all, Predicate<String> isOwn) implements Registrar {
  private static final String OF_ARC = ".*-runner-[a-z0-9]{5}";

  @Override
  public Runners.JitResult register(String name, @Nullable String group, List<String> labels) {
    return all.register(own(name), group, labels);
  }

  @Override
  public Optional<Runners.Registration> find(String name, Priority priority) {
    return all.find(own(name), priority);
  }

  @Override
  public List<Runners.Registration> listOffline() {
    return all.listOffline().stream().filter(it -> isOwn.test(it.name())).toList();
  }

  /** A cut-over counts on ARC's runners, and nothing says in which cluster they are. */
  @Override
  public List<String> listFree() {
    return all.listFree().stream().filter(name -> name.matches(OF_ARC)).toList();
  }

  @Override
  public boolean hasDropped(String name, Instant made) {
    return all.hasDropped(own(name), made);
  }

  @Override
  public void confirmAccess(Priority priority) {
    all.confirmAccess(priority);
  }

  @Override
  public Runners.Removal tryRemove(long id, Priority priority) {
    return all.nameOf(id, priority).map(this::own).isEmpty()
        ? Runners.Removal.NOT_FOUND
        : all.tryRemove(id, priority);
  }

  private String own(String name) {
    if (!isOwn.test(name)) {
      throw new Refusal(
          403,
          "That runner was not made through the hub for this cluster. If it is from before the cluster joined, delete its pod by hand while it is idle.");
    }
    return name;
  }
}
