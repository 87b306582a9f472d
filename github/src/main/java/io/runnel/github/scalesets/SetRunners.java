package io.runnel.github.scalesets;

import io.runnel.github.Runners.JitResult;
import io.runnel.github.Runners.NameTaken;
import io.runnel.github.Runners.Registered;
import io.runnel.github.Runners.Registration;
import io.runnel.github.Runners.Removal;
import io.runnel.schemas.Internal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The runners of one scale set, with the results of {@link io.runnel.github.Runners}. Calls block.
 * A registration's status is "unknown" where the service names none.
 */
@Internal
public final class SetRunners {
  private static final String AGENTS = "/_apis/distributedtask/pools/0/agents";

  private record Wish(String name, String workFolder) {}

  private record Agent(
      long id, String name, long runnerScaleSetId, @Nullable String status, boolean busy) {
    Registration toRegistration() {
      String said = String.valueOf(status).toLowerCase(Locale.ROOT);
      return new Registration(id, name, said.matches("online|offline") ? said : "unknown", busy);
    }
  }

  private record Agents(Integer count, @Nullable List<Agent> value)
      implements Reply.Counted<Agent> {}

  private record Granted(Agent runner, String encodedJitConfig) {}

  private final Service service;
  private final long setId;

  SetRunners(Service service, long setId) {
    this.service = service;
    this.setId = setId;
  }

  /** Registers a one-job runner. Its labels and its group are the set's. */
  public JitResult generateJitConfig(String name) {
    String path = Service.SETS + "/" + setId + "/generatejitconfig";
    String purpose = "register a runner of scale set " + setId + " of the " + service.scope();
    Reply reply =
        service.call(
            Request.of("create_scale_set_runner", purpose, "POST", path)
                .sending(new Wish(name, "_work")));
    if (reply.names("AgentExists")) {
      return new NameTaken();
    }
    Granted granted = reply.as(Granted.class);
    if (granted.encodedJitConfig().isBlank()) {
      throw reply.unusable("has no configuration");
    }
    return new Registered(granted.runner().id(), granted.encodedJitConfig());
  }

  /** Empty also if the name is that of a runner outside the set, which is not ours to delete. */
  public Optional<Registration> find(String name) {
    return list(service, listing(service).with("agentName", name), id -> id == setId).stream()
        .filter(runner -> runner.name().equalsIgnoreCase(name))
        .findFirst();
  }

  /** All of them: the service has no pages. */
  public List<Registration> list() {
    return list(service, listing(service), id -> id == setId);
  }

  static List<Registration> ofAllSets(Service service) {
    return list(service, listing(service), id -> id != 0);
  }

  /** The service may say REMOVED of a runner that was gone already. */
  static Removal delete(Service service, long id) {
    String purpose = "remove runner " + id + " of the " + service.scope();
    Reply reply =
        service.call(Request.of("delete_scale_set_runner", purpose, "DELETE", AGENTS + "/" + id));
    if (reply.names("JobStillRunning")) {
      return Removal.BUSY;
    } else if (reply.names("AgentNotFound")) {
      return Removal.NOT_FOUND;
    }
    reply.expect(204);
    return Removal.REMOVED;
  }

  static Optional<String> nameOf(Service service, long id) {
    String purpose = "look up runner " + id + " of the " + service.scope();
    Reply reply =
        service.call(Request.of("get_scale_set_runner", purpose, "GET", AGENTS + "/" + id));
    return reply.names("AgentNotFound")
        ? Optional.empty()
        : Optional.of(reply.as(Agent.class).name());
  }

  private static List<Registration> list(Service service, Request request, LongPredicate set) {
    return service.call(request).list(Agents.class).stream()
        .filter(agent -> set.test(agent.runnerScaleSetId()))
        .map(Agent::toRegistration)
        .toList();
  }

  private static Request listing(Service service) {
    return Request.of(
        "list_scale_set_runners", "list the runners of the " + service.scope(), "GET", AGENTS);
  }
}
