package io.runnel.cli.admin;

import io.runnel.actuator.Actuator;
import io.runnel.actuator.template.Probe;
import io.runnel.cli.api.Json;
import io.runnel.cli.api.Probing;
import io.runnel.cli.api.Status;
import io.runnel.scaler.NotReadyException;
import io.runnel.schemas.Finding;
import io.runnel.schemas.SetId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import tools.jackson.core.JacksonException;

/** The actuator's steps of a probe, and after the first of them how the pool hears of jobs. */
record Probes(Backend backend, Function<String, Status> status) {
  Probing start(Call call) {
    Probing.Order order;
    try {
      order = Json.MAPPER.readValue(call.body(), Probing.Order.class);
    } catch (JacksonException e) {
      throw new Refusal(400, "Send {\"pool\": NAME}.");
    }
    return show(actuator().startProbe(order == null ? "" : Objects.toString(order.pool(), "")));
  }

  Probing.All list() {
    return new Probing.All(actuator().probes().stream().map(this::show).toList());
  }

  private Actuator actuator() {
    return backend
        .actuator()
        .orElseThrow(
            () ->
                new Unavailable(
                    "This process has no actuator. Ask the one in the pool's cluster."));
  }

  private Probing show(Probe probe) {
    boolean done = probe.isDone();
    List<Finding> steps = new ArrayList<>(probe.steps());
    if (!steps.isEmpty()) {
      steps.add(1, hearing(probe));
    }
    return new Probing(probe.pool().namespace() + "/" + probe.pool().name(), done, steps);
  }

  private Finding hearing(Probe probe) {
    SetId set = probe.pool().spec().set();
    String step = set == null ? "hook" : "scale set";
    try {
      String subject = set == null ? ": deliveries" : ": scale set " + set;
      return Diagnosis.of(status.apply(probe.fleet())).stream()
          .filter(finding -> finding.subject().endsWith(subject))
          .max(Comparator.comparing(Finding::level))
          .map(it -> new Finding(it.level(), step, it.message(), it.fix()))
          .orElseThrow(() -> new Unavailable("The scaler has not heard of the pool yet."));
    } catch (NotReadyException | Unavailable e) {
      return Finding.warning(
          step, "It was not examined. " + e.getMessage(), "Run runnel doctor where the scaler is.");
    }
  }
}
