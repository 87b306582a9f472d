package io.runnel.actuator.cluster;

import static io.runnel.actuator.pool.Manifests.find;
import static io.runnel.actuator.pool.Manifests.text;
import static io.runnel.actuator.pool.Manifests.time;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.schemas.Internal;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What the kubelet says keeps a pod from running.
 *
 * @param container empty if it concerns the whole pod
 * @param message the kubelet's own, without secrets
 * @param exit how the container last ended, if it has
 */
@Internal
public record Setback(
    State state, String container, String reason, String message, @Nullable Exit exit) {

  /** Where the container stands. */
  @Internal
  public enum State {
    WAITING,
    ENDED,
    RESTARTING,
    RESTARTED
  }

  /** One end of a container. Its time is that of the restart, if the container runs again. */
  @Internal
  public record Exit(int code, Duration lasted, Instant at) {
    /** A runner that restarts after each job exits with 0 too, but takes longer over it. */
    public boolean isEarly() {
      return lasted.compareTo(code == 0 ? ofSeconds(5) : ofMinutes(1)) < 0;
    }
  }

  private static final Set<String> UNDER_WAY = Set.of("", "ContainerCreating", "PodInitializing");

  public static Setback ofPod(State state, JsonNode cause) {
    return of(state, "", cause, null);
  }

  static @Nullable Setback of(JsonNode pod, String runner) {
    JsonNode status = pod.path("status");
    if (text(status, "phase").equals("Failed") && status.hasNonNull("reason")) {
      return ofPod(State.ENDED, status);
    }
    // The runner comes first, since its sidecars are killed when it ends.
    return Stream.of(
            Stream.of(find(status.path("containerStatuses"), "name", runner)),
            status.path("initContainerStatuses").valueStream().sorted(sidecarsLast(pod)),
            status.path("containerStatuses").valueStream())
        .flatMap(containers -> containers)
        .map(container -> ofContainer(container, text(container, "name").equals(runner)))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static Comparator<JsonNode> sidecarsLast(JsonNode pod) {
    JsonNode specs = pod.at("/spec/initContainers");
    return Comparator.comparing(
        container -> find(specs, "name", text(container, "name")).has("restartPolicy"));
  }

  private static @Nullable Setback ofContainer(JsonNode container, boolean isRunner) {
    String name = text(container, "name");
    JsonNode waiting = container.at("/state/waiting");
    JsonNode ended = container.at("/state/terminated");
    JsonNode last = container.at("/lastState/terminated");
    int restarts = container.path("restartCount").asInt(0);
    if (ended.isObject()) {
      boolean blameless =
          text(ended, "reason").equals("ContainerStatusUnknown")
              || (!isRunner && ended.path("exitCode").asInt(0) == 0);
      State state = restarts == 0 ? State.ENDED : State.RESTARTING;
      return blameless ? null : exited(state, name, ended, ended.path("finishedAt"));
    }
    if (text(waiting, "reason").equals("CrashLoopBackOff") && last.isObject()) {
      return exited(State.RESTARTING, name, last, last.path("finishedAt"));
    }
    if (!UNDER_WAY.contains(text(waiting, "reason"))) {
      return of(State.WAITING, name, waiting, null);
    }
    JsonNode runsSince = container.at("/state/running/startedAt");
    return restarts > 1 && last.isObject() && runsSince.isString()
        ? exited(State.RESTARTED, name, last, runsSince)
        : null;
  }

  private static Setback exited(State state, String container, JsonNode end, JsonNode at) {
    Instant from = time(end.path("startedAt"));
    Instant to = time(end.path("finishedAt"));
    // A container that could not be started is said to have begun in 1970.
    Duration lasted =
        from == null || to == null || from.equals(Instant.EPOCH)
            ? Duration.ZERO
            : Duration.between(from, to);
    Instant when = Objects.requireNonNullElse(time(at), Instant.EPOCH);
    return of(state, container, end, new Exit(end.path("exitCode").asInt(0), lasted, when));
  }

  private static Setback of(State state, String container, JsonNode cause, @Nullable Exit exit) {
    String message = Api.brief(Secrets.hide(text(cause, "message")));
    return new Setback(state, container, Api.brief(text(cause, "reason")), message, exit);
  }

  /** Whether the container's own program ran, and so may have said something. */
  public boolean hasRun() {
    return exit != null && !reason.equals("StartError") && !reason.equals("ContainerCannotRun");
  }

  @Override
  public String toString() {
    String said = message.isEmpty() ? "" : ": " + message;
    if (exit != null && hasRun()) {
      return "container %s ended with exit code %d (%s)%s"
          .formatted(container, exit.code(), reason.isEmpty() ? "ended" : reason, said);
    }
    return (container.isEmpty() ? "" : "container " + container + ": ") + reason + said;
  }
}
