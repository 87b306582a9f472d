package io.runnel.e2e;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Delivery;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.Hook;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.sandbox.github.Weather;
import java.net.ConnectException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * No job is stranded when webhooks are lost, or when none can arrive. The full size is {@code
 * -Drunnel.pull.jobs=1000}.
 */
@Tag("nightly")
class LostWebhooksTest {
  private static final int JOBS = Integer.getInteger("runnel.pull.jobs", 60);
  private static final int EVENTS_PER_JOB = 3;
  private static final Weather STORM =
      Weather.CALM.losing(0.1).repeating(0.3).delayingUpTo(ofSeconds(1));

  @RegisterExtension final Testbed bed = new Testbed();
  private final ControlPlane plane = Testbed.withCrds(TestClusters.shared());
  private final String namespace = plane.newNamespace("ci");
  private final StandInGitHub github = bed.github();
  private final Hook hook = github.addHook("orgs/acme");
  private final Workload workload = new Workload(github);

  @Test
  void besideAWebhookThatLosesRepeatsAndReorders() {
    RunnelProcess runnel = start(FleetYaml.of("cloud", github, namespace));
    hook.deliverTo(runnel.webhookUrl("cloud"), FleetYaml.secretOf("cloud"));
    assertALostJobIsFoundWithinTwoPulls(runnel.admin());

    hook.weather(STORM);
    play(runnel, "10% of webhooks lost");

    List<Delivery> lost =
        hook.deliveries().stream().filter(delivery -> !delivery.succeeded()).toList();
    assertThat(github.calls().count(Call.GET_DELIVERY))
        .as("only what failed is fetched")
        .isBetween(2L, (long) lost.size());
    System.out.println(
        "The slowest recovery of a lost queued event took "
            + slowestRecovery(runnel.admin(), lost).toMillis()
            + " ms");
  }

  @Test
  void withNoPortOpen() {
    RunnelProcess runnel = start(FleetYaml.bare("cloud", github, namespace).withToken());
    assertThatThrownBy(() -> Http.get(runnel.webhookUrl("cloud")))
        .hasCauseInstanceOf(ConnectException.class);

    hook.weather(STORM.listingLateUpTo(ofSeconds(1)));
    play(runnel, "No port open");

    assertThat(github.calls().count(Call.GET_DELIVERY))
        .as("no event is fetched twice")
        .isLessThanOrEqualTo((long) EVENTS_PER_JOB * JOBS);
  }

  /** Counts pulls and not seconds, so that a slow machine cannot fail it. */
  private void assertALostJobIsFoundWithinTwoPulls(AdminApi admin) {
    var pullsAtFetch = new AtomicLong();
    github
        .calls()
        .fail(
            Call.GET_DELIVERY,
            1,
            new Fault.Race(() -> pullsAtFetch.set(github.calls().count(Call.LIST_DELIVERIES))));
    hook.loseNext("queued");
    long pullsBefore = github.calls().count(Call.LIST_DELIVERIES);

    // No warm runner matches it, so only its queued event can get it one.
    long job = github.jobs().queue(JobSpec.of("acme/app0", "large").lasting(Duration.ZERO));

    await()
        .untilAsserted(
            () -> assertThat(admin.job("cloud", job)).get().matches(AdminApi.Job::hasEnded));
    assertThat(pullsAtFetch.get() - pullsBefore).isBetween(1L, 2L);
  }

  private RunnelProcess start(FleetYaml fleet) {
    bed.kubelet(plane, namespace, github).addNode(100);
    plane.apply(namespace, Workload.POOLS);
    Path config =
        bed.config(
            fleet.with(
                "pull: {interval: 2s, hooks: [{organization: acme, id: " + hook.id() + "}]}"));
    RunnelProcess runnel =
        bed.runnel("runnel", config).serving(plane, "local", namespace).start().awaitReady();
    await()
        .until(
            () ->
                github.calls().count(Call.LIST_DELIVERIES) > 0
                    && !github.runners().all().isEmpty());
    return runnel;
  }

  private void play(RunnelProcess runnel, String title) {
    Instant began = Instant.now();
    workload.play(JOBS, count -> {});
    workload.awaitAllOver();
    workload.awaitRest(runnel.admin(), "cloud", Workload.WARM_RUNNERS);
    assertThat(github.jobs().all()).allMatch(job -> job.fate() == Fate.SUCCEEDED);

    Map<Call, Long> calls = github.calls().counts();
    long hearing =
        calls.entrySet().stream()
            .filter(kind -> !kind.getKey().name().contains("RUNNER"))
            .mapToLong(Map.Entry::getValue)
            .sum();
    int jobs = github.jobs().all().size();
    System.out.printf(
        Locale.ROOT,
        "%s: %d jobs in %d s, %.2f API calls per job, those about runners aside: %s%n",
        title,
        jobs,
        Duration.between(began, Instant.now()).toSeconds(),
        (double) hearing / jobs,
        calls);
  }

  /** Until Runnel first heard of the job, by any means. */
  private static Duration slowestRecovery(AdminApi admin, List<Delivery> lost) {
    return lost.stream()
        .filter(delivery -> "queued".equals(delivery.notice().action()))
        .map(
            delivery ->
                Duration.between(
                    delivery.deliveredAt(),
                    admin.history("cloud", delivery.notice().jobId()).get(0).at()))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }
}
