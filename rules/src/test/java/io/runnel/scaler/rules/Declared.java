package io.runnel.scaler.rules;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Schedule;
import io.runnel.schemas.Scope;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import java.time.Duration;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** A pool for a test: one-job runners of the organization acme, with no minimum and no delay. */
public final class Declared {
  final PoolId id;
  private final SortedSet<String> labels = new TreeSet<>(List.of("self-hosted", "linux"));
  private Scope scope = new Scope(Scope.Kind.ORGANIZATION, "acme");
  private String group;
  private String scaleSet;
  private String nameSuffix = "r[0-9]+";
  private List<String> repositories = List.of();
  private List<Schedule> schedules = List.of();
  private boolean oneJob = true;
  private int min;
  private int max = 100;
  private int minIdle;
  private Integer perRepository;
  private int priority;
  private int weight = 1;
  private Duration delay = Duration.ZERO;
  private Duration reservationTimeout;
  private int found;
  private int rerunLimit;
  private Trouble trouble;
  private boolean draining;
  private boolean unobserved;

  private Declared(PoolId id) {
    this.id = id;
  }

  /** The name is "pool" or "cluster/pool". */
  public static Declared pool(String name, String... labels) {
    Declared pool = new Declared(idOf(name));
    pool.labels.addAll(List.of(labels));
    return pool;
  }

  static PoolId idOf(String name) {
    int slash = name.indexOf('/');
    return new PoolId(
        slash < 0 ? "local" : name.substring(0, slash), "ci", name.substring(slash + 1));
  }

  Declared scope(Scope.Kind kind, String name) {
    scope = new Scope(kind, name);
    return this;
  }

  Declared scaleSet(String name) {
    scaleSet = name;
    labels.clear();
    labels.add(name);
    return this;
  }

  Declared group(String name) {
    group = name;
    return this;
  }

  Declared repositories(String... names) {
    repositories = List.of(names);
    return this;
  }

  Declared schedules(Schedule... all) {
    schedules = List.of(all);
    return this;
  }

  Declared namedBy(String suffix) {
    nameSuffix = suffix;
    return this;
  }

  Declared rerun(int limit) {
    rerunLimit = limit;
    return this;
  }

  Declared draining() {
    draining = true;
    return this;
  }

  Declared persistent() {
    oneJob = false;
    return this;
  }

  Declared min(int runners) {
    min = runners;
    return this;
  }

  Declared max(int runners) {
    max = runners;
    return this;
  }

  Declared minIdle(int runners) {
    minIdle = runners;
    return this;
  }

  Declared perRepository(int runners) {
    perRepository = runners;
    return this;
  }

  Declared priority(int value) {
    priority = value;
    return this;
  }

  Declared weight(int value) {
    weight = value;
    return this;
  }

  Declared scaleDownDelay(Duration value) {
    delay = value;
    return this;
  }

  Declared reservationTimeout(Duration value) {
    reservationTimeout = value;
    return this;
  }

  Declared foundWith(int replicas) {
    found = replicas;
    return this;
  }

  Declared trouble(Reason reason, String message) {
    trouble = reason == null ? null : new Trouble(reason, message);
    return this;
  }

  Declared unobserved() {
    unobserved = true;
    return this;
  }

  public PoolReport report() {
    return new PoolReport(
        id,
        new PoolSpec(
            "template",
            scope,
            group,
            repositories,
            List.copyOf(labels),
            new PoolSpec.Runners(oneJob, id.name() + "-", nameSuffix),
            new PoolSpec.Limits(min, max, minIdle, perRepository),
            schedules,
            priority,
            weight,
            delay,
            reservationTimeout,
            draining,
            0,
            scaleSet,
            rerunLimit),
        found,
        trouble,
        unobserved);
  }
}
