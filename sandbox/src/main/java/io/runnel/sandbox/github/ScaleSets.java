package io.runnel.sandbox.github;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The runner scale sets. Their jobs and runners are those of the REST API and the webhooks.
 *
 * <pre>{@code
 * github.scaleSets().habits().flavour(Habits.Flavour.ACQUIRING);
 * github.calls().fail(Call.POLL, 1, new Fault.Silence());
 * github.jobs().queue(JobSpec.of("acme/app", "builders"));
 * await().until(() -> github.scaleSets().named("builders").filter(HostedSet::isPolled).isPresent());
 * }</pre>
 */
public final class ScaleSets {
  final Object lock;
  final Assignments assignments;
  final ServiceTokens<Scope> registrationTokens = new ServiceTokens<>("RemoteAuth");
  final ServiceTokens<Scope> adminTokens = new ServiceTokens<>("Bearer");
  final ServiceTokens<Session> queueTokens = new ServiceTokens<>("Bearer");

  private final Habits habits = new Habits();
  private final Jobs jobs;
  private final Timers timers;
  private final List<HostedSet> sets = new ArrayList<>();
  private final Map<Scope, Long> lastIds = new HashMap<>();
  private final Map<Long, HostedSet> byRunner = new HashMap<>();

  ScaleSets(Object lock, Jobs jobs, Timers timers, Random random) {
    this.lock = lock;
    this.jobs = jobs;
    this.timers = timers;
    this.assignments = new Assignments(this, jobs, random);
  }

  public Habits habits() {
    return habits;
  }

  public List<HostedSet> all() {
    synchronized (lock) {
      return List.copyOf(sets);
    }
  }

  /** The oldest set of this name, in any scope and group. */
  public Optional<HostedSet> named(String name) {
    return all().stream().filter(set -> set.name.equalsIgnoreCase(name)).findFirst();
  }

  /** Makes a set in the default group, as another program would have. Its name is a label too. */
  public HostedSet create(String scope, String name, String... labels) {
    return add(
        new Scope(scope),
        Group.DEFAULT.id(),
        name,
        Stream.concat(Stream.of(name), Stream.of(labels)).toList());
  }

  /** Its running jobs go on. Its idle runners stay registered, and never get a job. */
  public void delete(HostedSet set) {
    synchronized (lock) {
      sets.remove(set);
      set.endSession(ServiceRefusal.noSet(set.id()).reply());
      assignments.deleted(set);
    }
  }

  /** Cancels the assignment of a job that no runner has taken, and makes another. */
  void reassign(long job) {
    synchronized (lock) {
      assignments.reassign(job);
    }
  }

  /** Tells a job's set that it has ended so, whether that is true, false or long known. */
  void claimCompleted(long job, String result) {
    synchronized (lock) {
      assignments.claimCompleted(job, result);
    }
  }

  /** Refuses the admin tokens given so far, though their {@code exp} is yet to come. */
  public void revokeAdminTokens() {
    adminTokens.revoke();
  }

  public void revokeQueueTokens() {
    queueTokens.revoke();
  }

  Set<String> secrets() {
    return Stream.of(registrationTokens, adminTokens, queueTokens)
        .flatMap(tokens -> tokens.issued().stream())
        .collect(Collectors.toSet());
  }

  HostedSet add(Scope scope, long groupId, String name, List<String> labels) {
    synchronized (lock) {
      if (in(scope).anyMatch(set -> set.groupId == groupId && set.name.equalsIgnoreCase(name))) {
        throw new ServiceRefusal(
            400, "RunnerScaleSetExistsException", "The group already has a set " + name + ".");
      }
      long id = lastIds.merge(scope, 1L, Long::sum);
      var set =
          new HostedSet(
              this, scope, id, name, groupId, habits.dropsExtraLabels ? List.of(name) : labels);
      sets.add(set);
      return set;
    }
  }

  Stream<HostedSet> in(Scope scope) {
    return all().stream().filter(set -> set.scope.equals(scope));
  }

  HostedSet find(Scope scope, long id) {
    return in(scope)
        .filter(set -> set.id() == id)
        .findFirst()
        .orElseThrow(() -> ServiceRefusal.noSet(id));
  }

  /** A set's runner has no labels of its own. */
  Runner register(HostedSet set, String name) {
    Runner runner = jobs.runners().add(set.scope, name, List.of(), set.groupId, true);
    byRunner.put(runner.id(), set);
    jobs.assign();
    return runner;
  }

  Optional<HostedSet> setOf(Runner runner) {
    return Optional.ofNullable(byRunner.get(runner.id()));
  }

  List<Runner> runnersOf(HostedSet set) {
    synchronized (lock) {
      return jobs.runners().all().stream().filter(r -> set.equals(byRunner.get(r.id()))).toList();
    }
  }

  void after(Duration delay, Runnable task) {
    timers.after(
        delay,
        () -> {
          synchronized (lock) {
            task.run();
          }
        });
  }
}
