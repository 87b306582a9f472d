package io.runnel.e2e;

import static io.runnel.e2e.Bout.Contender.ARC;
import static io.runnel.e2e.Bout.Contender.RUNNEL;
import static io.runnel.e2e.Bout.Contender.TUNED_ARC;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.runnel.e2e.AuditLog.Write;
import io.runnel.e2e.AuditLog.Writer;
import io.runnel.e2e.Bout.Contender;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.HostedSet;
import io.runnel.sandbox.github.JobSpec;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Runnel beside ARC's own programs, one after the other on one API server. Each is measured from
 * the moment that it is ready. See {@link Peer}.
 */
class ArcBenchmark {
  private static final List<String> CHOSEN =
      List.of(System.getProperty("runnel.arc.contenders", "ARC,TUNED_ARC,RUNNEL").split(","));
  private static final int SINGLE_JOBS = Integer.getInteger("runnel.arc.singles", 20);
  private static final int BURST = Integer.getInteger("runnel.arc.burst", 500);
  private static final int SETS = Integer.getInteger("runnel.arc.sets", 40);
  private static final int SETTLE_SECONDS = Integer.getInteger("runnel.arc.settle", 40);

  /** As long as GitHub holds a poll, so that each set's poll ends once. */
  private static final int IDLE_SECONDS = 50;

  /** Runnel holds a status back for less than this, and an Event for less than twice this. */
  private static final Duration LONG = ofSeconds(35);

  /** At five a second, three of the periods for which ARC's webhook server gathers webhooks. */
  private static final int WEBHOOKS = 45;

  private static final Duration WEBHOOK_GAP = ofMillis(200);
  private static final String SET = "builders";
  private static final JobSpec JOB = JobSpec.of("acme/app", SET);

  private record Singles(double millis, double writes) {}

  private record Idle(double rss, double pss, double percentOfACore) {}

  private interface Measure<T> {
    T of(Bout bout) throws Exception;
  }

  private record Runs<T>(Map<Contender, List<T>> results) {
    double median(Contender contender, ToDoubleFunction<T> figure) {
      List<T> runs = results.get(contender);
      return runs == null
          ? Double.NaN
          : Figures.median(runs.stream().map(figure::applyAsDouble).toList());
    }

    /** Judges the ratio of Runnel's median to the baseline's. */
    void judge(String what, ToDoubleFunction<T> figure, Contender baseline, double target) {
      double ours = median(RUNNEL, figure);
      double theirs = median(baseline, figure);
      Figures.judge(
          ours <= target * theirs,
          "%s: RUNNEL %.1f, %s %.1f; %.2f times (target %s)",
          what,
          ours,
          baseline,
          theirs,
          ours / theirs,
          target);
    }
  }

  @RegisterExtension final Testbed bed = new Testbed();
  private ControlPlane plane;

  @BeforeEach
  void startTheControlPlane() {
    List.of(Peer.ARC_CONTROLLER, Peer.ARC_LISTENER, Peer.ARC_WEBHOOK_SERVER).forEach(Peer::path);
    plane = Testbed.withCrds(bed.own(TestClusters.startAudited()));
    plane.installScaleSetCrds();
  }

  @Test
  void oneAtATime() throws Exception {
    Runs<Singles> runs = take(bout -> singles(bout, SINGLE_JOBS, ofMillis(250)), ARC, RUNNEL);
    runs.judge(
        "job assigned to pod created, less one call to GitHub, p50 in ms",
        Singles::millis,
        ARC,
        0.5);
    runs.judge("writes for each of a row of short jobs", Singles::writes, ARC, 0.5);
  }

  /** The worst case for writes: a job that shares none with another. */
  @Test
  void loneJob() throws Exception {
    take(bout -> singles(bout, 1, LONG), ARC, RUNNEL)
        .judge("writes for a lone, long job", Singles::writes, ARC, 0.5);
  }

  @Test
  void allAtOnce() throws Exception {
    Runs<Double> runs = take(this::burst, ARC, TUNED_ARC, RUNNEL);
    String what = BURST + " jobs at once, seconds to the last pod";
    runs.judge(what, seconds -> seconds, ARC, 0.5);
    runs.judge(what, seconds -> seconds, TUNED_ARC, 1);
  }

  @Test
  void idle() throws Exception {
    Runs<Idle> runs = take(this::rest, ARC, RUNNEL);
    runs.judge("RSS with " + SETS + " sets, in MB", Idle::rss, ARC, 1);
    runs.judge("PSS with " + SETS + " sets, in MB", Idle::pss, ARC, 1);
    double ours = runs.median(RUNNEL, Idle::percentOfACore);
    Figures.judge(
        ours < 3,
        "idle with %d sets: RUNNEL %.1f%% of a core (target 3%%), ARC %.1f%%",
        SETS,
        ours,
        runs.median(ARC, Idle::percentOfACore));
  }

  @Test
  void adoptedHra() throws Exception {
    take(this::reservations, ARC, RUNNEL)
        .judge("webhook to reservation written, p50 in ms", millis -> millis, ARC, 0.1);
  }

  /** The order turns with each run, so that nobody always meets the coldest API server. */
  private <T> Runs<T> take(Measure<T> measure, Contender... contenders) throws Exception {
    Map<Contender, List<T>> results = new EnumMap<>(Contender.class);
    for (int run = 0; run < Figures.RUNS; run++) {
      for (int turn = 0; turn < contenders.length; turn++) {
        Contender contender = contenders[(run + turn) % contenders.length];
        if (!CHOSEN.contains(contender.name())) {
          continue;
        }
        Figures.print("run %d, %s", run + 1, contender);
        try (Bout bout = new Bout(bed, plane, contender)) {
          results.computeIfAbsent(contender, first -> new ArrayList<>()).add(measure.of(bout));
          assertThat(bout.github.jobs().interruptions()).isEmpty();
          assertThat(bout.github.calls().unknown()).isEmpty();
        }
      }
    }
    return new Runs<>(results);
  }

  /** Each job runs for a pause, and another follows the removal of its last object. */
  private Singles singles(Bout bout, int jobs, Duration pause) throws Exception {
    var kubelet = bout.own(StandInKubelet.start(plane.client(), bout.namespace, bout.github));
    kubelet.addNode(jobs + 1);
    // ARC would replace a runner that ended before it had heard of the job's end.
    kubelet.endPodsAfter(ofMillis(400));
    bout.serveSets(List.of(SET));
    AuditLog audit = bout.own(new AuditLog(plane));
    HostedSet set = bout.github.scaleSets().named(SET).orElseThrow();
    List<Double> times = new ArrayList<>();
    for (int i = 0; i < jobs; i++) {
      await().until(set::isPolled);
      int earlier = audit.podsCreated().size();
      long job = bout.github.jobs().queue(JOB);
      // A set with room is assigned the job, and its waiting poll answered, as the job is queued.
      Instant assigned = Instant.now();
      await().until(() -> bout.github.jobs().get(job).fate() == Fate.RUNNING);
      // A job that ended before its start was noted would spare a write, or get ARC a second pod.
      await().until(() -> set.isAcknowledged() && set.isPolled());
      if (bout.contender == RUNNEL) {
        var busy = plane.client().pods().inNamespace(bout.namespace).withLabel("runnel.io/busy");
        await().until(() -> !busy.list().getItems().isEmpty());
      }
      Thread.sleep(pause.toMillis());
      bout.github.jobs().finish(job);
      await().atMost(ofMinutes(2)).until(() -> nothingIsLeft(bout));
      times.add(millis(assigned.plus(Bout.GITHUB_CALL), audit.podsCreated().get(earlier)));
      Thread.sleep(pause.toMillis());
      if (i == jobs - 1) {
        printWritesSince(assigned, audit);
      }
    }
    Figures.print(
        "  to the pod: p50 %.1f ms, of %s",
        Figures.median(times), times.stream().map(Math::round).toList());
    return new Singles(Figures.median(times), writesForEach(jobs, audit));
  }

  private static void printWritesSince(Instant assigned, AuditLog audit) throws IOException {
    Figures.print(
        "  the last job's writes, in ms after its assignment: %s",
        audit.writes().stream()
            .filter(ArcBenchmark::isTheContenders)
            .filter(write -> write.answeredAt().isAfter(assigned))
            .map(write -> Math.round(millis(assigned, write.answeredAt())) + " " + write.kind())
            .toList());
  }

  private boolean nothingIsLeft(Bout bout) {
    var client = plane.client();
    return client.pods().inNamespace(bout.namespace).list().getItems().isEmpty()
        && client.secrets().inNamespace(bout.namespace).list().getItems().stream()
            .noneMatch(secret -> secret.getMetadata().getName().startsWith(SET))
        && client
            .genericKubernetesResources(RealArc.API, "EphemeralRunner")
            .inNamespace(bout.namespace)
            .list()
            .getItems()
            .isEmpty();
  }

  /** No kubelet runs: the pods stay pending, as while nodes boot, and no stand-in takes a core. */
  private double burst(Bout bout) throws Exception {
    bout.serveSets(List.of(SET));
    AuditLog audit = bout.own(new AuditLog(plane));
    long cpuBefore = Figures.cpuMillis(bout.pids());
    long ownBefore = Figures.cpuMillis(ProcessHandle.current().pid());
    Instant start = Instant.now();
    IntStream.range(0, BURST).forEach(i -> bout.github.jobs().queue(JOB));
    double queueing = millis(start, Instant.now());
    await()
        .atMost(ofMinutes(10))
        .pollInterval(ofSeconds(1))
        .until(() -> audit.podsCreated().size() >= BURST);
    List<Double> seconds =
        audit.podsCreated().stream().map(at -> millis(start, at) / 1000).toList();
    Figures.print(
        "  queued in %.0f ms; first pod after %.1f s, half after %.1f s, last after %.1f s",
        queueing, seconds.get(0), Figures.median(seconds), seconds.get(BURST - 1));
    Figures.print(
        "  CPU: %.1f s, and %.1f s for the benchmark and its GitHub",
        (Figures.cpuMillis(bout.pids()) - cpuBefore) / 1e3,
        (Figures.cpuMillis(ProcessHandle.current().pid()) - ownBefore) / 1e3);
    writesForEach(BURST, audit);
    return seconds.get(BURST - 1);
  }

  private Idle rest(Bout bout) throws Exception {
    bout.serveSets(names(SETS));
    Thread.sleep(1000L * SETTLE_SECONDS);
    long[] pids = bout.pids();
    assertThat(pids).hasSize(bout.contender == RUNNEL ? 1 : SETS + 1);
    double share = Figures.percentOfACore(IDLE_SECONDS, pids);
    Idle idle = new Idle(Figures.megabytes("Rss", pids), Figures.megabytes("Pss", pids), share);
    Figures.print("  RSS %.0f MB, PSS %.0f MB, %.1f%% of a core", idle.rss(), idle.pss(), share);
    return idle;
  }

  /** One job for each HRA, timed from its queueing until a watch sees a reservation. */
  private double reservations(Bout bout) throws Exception {
    List<String> hras = names(WEBHOOKS);
    bout.serveHras(hras);
    Map<String, Instant> queued = new LinkedHashMap<>();
    Map<String, Instant> reserved = new ConcurrentHashMap<>();
    bout.own(
        plane
            .client()
            .genericKubernetesResources(ArcObjects.API, ArcObjects.HRA)
            .inNamespace(bout.namespace)
            .inform(
                new ResourceEventHandler<>() {
                  @Override
                  public void onUpdate(
                      GenericKubernetesResource old, GenericKubernetesResource hra) {
                    if (hra.get("spec", "capacityReservations", 0, "replicas")
                            instanceof Integer replicas
                        && replicas > 0) {
                      reserved.putIfAbsent(hra.getMetadata().getName(), Instant.now());
                    }
                  }

                  @Override
                  public void onAdd(GenericKubernetesResource hra) {}

                  @Override
                  public void onDelete(GenericKubernetesResource hra, boolean unknown) {}
                }));
    for (String hra : hras) {
      queued.put(hra, Instant.now());
      bout.github.jobs().queue(JobSpec.of("acme/app", hra));
      Thread.sleep(WEBHOOK_GAP.toMillis());
    }
    await().until(() -> reserved.size() == WEBHOOKS);
    List<Double> times =
        hras.stream().map(hra -> millis(queued.get(hra), reserved.get(hra))).toList();
    Figures.print(
        "  p50 %.1f ms, of %s", Figures.median(times), times.stream().map(Math::round).toList());
    return Figures.median(times);
  }

  /**
   * All that the contender asks for counts, even if it is refused or a dry run, and so does what it
   * leaves to the garbage collector. A Lease is renewed with or without jobs, and does not.
   */
  private static double writesForEach(int jobs, AuditLog audit) throws IOException {
    Map<Boolean, List<Write>> byLease =
        audit.writes().stream()
            .filter(ArcBenchmark::isTheContenders)
            .collect(partitioningBy(write -> write.resource().equals("leases")));
    List<Write> counted = byLease.get(false);
    double each = (double) counted.size() / jobs;
    Figures.print(
        "  %.2f writes for each job, and %d Lease renewals in all", each, byLease.get(true).size());
    counted.stream()
        .collect(groupingBy(Write::kind, TreeMap::new, counting()))
        .forEach((kind, count) -> Figures.print("  %6.2f %s", (double) count / jobs, kind));
    return each;
  }

  private static boolean isTheContenders(Write write) {
    return write.writer() == Writer.CONTENDER || write.writer() == Writer.GARBAGE_COLLECTOR;
  }

  private static List<String> names(int count) {
    return IntStream.range(0, count).mapToObj(i -> "pool-" + i).toList();
  }

  private static double millis(Instant from, Instant to) {
    return Duration.between(from, to).toNanos() / 1e6;
  }
}
