package io.runnel.actuator;

import static io.runnel.actuator.Rig.eventually;
import static io.runnel.actuator.pool.Kind.DISRUPTION_BUDGET;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.pool.Kind;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Against the real disruption controller, on whose arithmetic the budget depends. */
class DisruptionBudgetTest {
  private static final String BUDGET = "runnel-linux";

  @AutoClose private final Rig rig = new Rig();
  private final StandInGitHub github = rig.github();

  @Test
  void aBudgetIsHealthyAndRefusesEveryEvictionAlsoWhileOneOfTheFirstReleaseIsChanged() {
    rig.hook(github, Rig.FLEET);
    rig.kubelet(github).addNode(5);
    rig.pool("linux", "organization: acme, maxRunners: 5, template: {}");
    Actuator first = rig.start(rig.clientOf(github));
    awaitHealthy(0);
    String one = busyRunner();
    String other = busyRunner();
    awaitHealthy(2);
    assertThat(rig.evict(one)).isFalse();

    first.close();
    String uid =
        rig.patch(DISRUPTION_BUDGET, BUDGET, "{'spec': {'minAvailable': 2147483647}}")
            .at("/metadata/uid")
            .asString();
    eventually(() -> assertThat(status().path("desiredHealthy").asInt(0)).isPositive());
    rig.launch(rig.options(), rig.fleet(rig.clientOf(github)));
    AtomicBoolean evicted = new AtomicBoolean();
    eventually(
        () -> {
          evicted.compareAndSet(false, rig.evict(one));
          assertThat(status().path("desiredHealthy").asInt(-1)).isZero();
        });

    assertThat(evicted).isFalse();
    assertThat(rig.get(DISRUPTION_BUDGET, BUDGET).at("/metadata/uid").asString()).isEqualTo(uid);
    assertThat(rig.evict(one)).isFalse();

    // Kubernetes lets a pod that is not ready go from most budgets that are healthy.
    rig.patch(
        Kind.POD,
        other + "/status",
        "{'status': {'conditions': [{'type': 'Ready', 'status': 'False'}]}}");
    awaitHealthy(1);
    assertThat(rig.evict(other)).isFalse();
    assertThat(github.jobs().interruptions()).isEmpty();
  }

  private String busyRunner() {
    long job = github.jobs().queue(JobSpec.of("acme/app", "self-hosted", "linux"));
    eventually(() -> assertThat(github.jobs().get(job).runnerName()).isPresent());
    return github.jobs().get(job).runnerName().orElseThrow();
  }

  /** As the usual alert has it: no fewer healthy pods than the budget wants. */
  private void awaitHealthy(int pods) {
    eventually(
        () -> {
          JsonNode budget = rig.get(DISRUPTION_BUDGET, BUDGET);
          assertThat(budget.at("/status/observedGeneration").asInt(-1))
              .isEqualTo(budget.at("/metadata/generation").asInt(0));
          assertThat(budget.at("/status/currentHealthy").asInt(-1)).isEqualTo(pods);
        });
    assertThat(status().path("desiredHealthy").asInt()).isLessThanOrEqualTo(pods);
    assertThat(status().at("/conditions/0/reason").asString()).isNotEqualTo("SyncFailed");
  }

  private JsonNode status() {
    return rig.get(DISRUPTION_BUDGET, BUDGET).path("status");
  }
}
