package io.runnel.actuator.target;

import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import io.runnel.github.ScaleSetException;
import io.runnel.github.scalesets.ScaleSet;
import io.runnel.github.scalesets.ScaleSets;
import io.runnel.github.scalesets.SetRunners;
import io.runnel.schemas.SetId;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Registers a scale set's runners at the Actions service, which costs no REST quota. */
final class SetRegistrar implements GitHubRegistrar {
  private final ScaleSets sets;
  private final SetId set;

  /** Null until the set has been found. One that is made again has another id. */
  private volatile @Nullable SetRunners known;

  SetRegistrar(ScaleSets sets, SetId set) {
    this.sets = sets;
    this.set = set;
  }

  @Override
  public Runners.JitResult register(String name, @Nullable String group, List<String> labels) {
    SetRunners runners = known;
    if (runners != null) {
      try {
        return runners.generateJitConfig(name);
      } catch (ScaleSetException missing) {
        known = null;
      }
    }
    return lookUp()
        .orElseThrow(
            () ->
                new GitHubException(
                    0,
                    "GitHub has no scale set %s yet. Ingest creates it, and runnel doctor says what keeps it from that."
                        .formatted(set)))
        .generateJitConfig(name);
  }

  /** A runner of a set that has been deleted can get no job, and so counts as unknown. */
  @Override
  public Optional<Runners.Registration> find(String name, Priority priority) {
    return lookUp().flatMap(runners -> runners.find(name));
  }

  /** The runners of a set that was deleted may well be finishing their jobs. */
  @Override
  public boolean hasDropped(String name, Instant made) {
    return sets.find(set.group(), set.name())
        .filter(
            found ->
                found.createdOn() != null
                    && found.createdOn().getEpochSecond() <= made.getEpochSecond())
        .filter(found -> sets.runners(found.id()).find(name).isEmpty())
        .isPresent();
  }

  @Override
  public List<Runners.Registration> listOffline() {
    return sets.runnersOfAllSets().stream().filter(it -> !it.busy() && !it.isOnline()).toList();
  }

  /** A service that names no status may not say who is busy either. */
  @Override
  public List<String> listFree() {
    return lookUp().map(SetRunners::list).orElse(List.of()).stream()
        .filter(it -> !it.busy() && !it.status().equals("unknown"))
        .map(Runners.Registration::name)
        .toList();
  }

  @Override
  public Optional<String> nameOf(long id, Priority priority) {
    return sets.nameOfRunner(id);
  }

  @Override
  public void confirmAccess(Priority priority) {
    var unused = lookUp();
  }

  @Override
  public Runners.Removal tryRemove(long id, Priority priority) {
    return sets.removeRunner(id);
  }

  private Optional<SetRunners> lookUp() {
    Optional<SetRunners> found =
        sets.find(set.group(), set.name()).map(ScaleSet::id).map(sets::runners);
    known = found.orElse(null);
    return found;
  }
}
