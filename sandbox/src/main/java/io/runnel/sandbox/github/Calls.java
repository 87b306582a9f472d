package io.runnel.sandbox.github;

import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Counts API calls, and holds the script of those that are to fail. */
public final class Calls {
  private record Outcome(Call call, int status) {}

  private record Turn(Call call, long number) {}

  private final Map<Call, Long> arrived = new EnumMap<>(Call.class);
  private final Map<Outcome, Long> answered = new HashMap<>();
  private final Map<Turn, Fault> once = new HashMap<>();
  private final Map<Call, Fault> always = new EnumMap<>(Call.class);
  private final Set<String> unknown = new TreeSet<>();

  private volatile Duration delay = Duration.ZERO;

  Calls() {}

  /** Makes each call wait this long before it is served. A poll that is held answers at once. */
  public void delayBy(Duration delay) {
    this.delay = delay;
  }

  Duration delay() {
    return delay;
  }

  /** Spoils the nth call of this kind from now on; the next one is the first. */
  public synchronized void fail(Call call, int nth, Fault fault) {
    once.put(new Turn(call, count(call) + nth), fault);
  }

  /** Spoils every call of these kinds, or of all kinds if none is named, until {@link #heal}. */
  public synchronized void failAll(Fault fault, Call... calls) {
    Arrays.stream(calls.length == 0 ? Call.values() : calls)
        .forEach(call -> always.put(call, fault));
  }

  public synchronized void heal() {
    once.clear();
    always.clear();
  }

  public synchronized Map<Call, Long> counts() {
    return new EnumMap<>(arrived);
  }

  public synchronized long count(Call call) {
    return arrived.getOrDefault(call, 0L);
  }

  public synchronized long count(Call call, int status) {
    return answered.getOrDefault(new Outcome(call, status), 0L);
  }

  /** How many calls went to the REST API. Those to the Actions service are left out. */
  public long toRestApi() {
    return Arrays.stream(Call.values()).filter(Call::isRest).mapToLong(this::count).sum();
  }

  /** Calls of any kind that got this status. */
  public long answeredWith(int status) {
    return Arrays.stream(Call.values()).mapToLong(call -> count(call, status)).sum();
  }

  /** The requests for which the stand-in has no route, and answered 404. */
  public synchronized Set<String> unknown() {
    return Set.copyOf(unknown);
  }

  synchronized Optional<Fault> arrive(Call call) {
    Fault scripted = once.remove(new Turn(call, arrived.merge(call, 1L, Long::sum)));
    return Optional.ofNullable(scripted == null ? always.get(call) : scripted);
  }

  synchronized void answered(Call call, int status) {
    answered.merge(new Outcome(call, status), 1L, Long::sum);
  }

  synchronized void unknown(String request) {
    unknown.add(request);
  }
}
