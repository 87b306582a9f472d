package io.runnel.sandbox.github;

import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A runner scale set as GitHub holds it. Its methods tell what is true now. */
public final class HostedSet {
  private static final int NEVER_POLLED = -1;

  final Scope scope;
  final Instant createdAt = Instant.now();
  final Messages messages = new Messages(this::toldStatistics);

  /** By job: what it may acquire, and what it holds. */
  final Map<Long, Assignment> offered = new LinkedHashMap<>();

  final Map<Long, Assignment> assigned = new LinkedHashMap<>();

  /** The jobs that never reach it. */
  final Set<Long> missed = new HashSet<>();

  volatile String name;
  volatile long groupId;
  volatile int capacity = NEVER_POLLED;

  private final ScaleSets sets;
  private final long id;
  private final List<String> labels;
  private @Nullable Session session;

  HostedSet(ScaleSets sets, Scope scope, long id, String name, long groupId, List<String> labels) {
    this.sets = sets;
    this.scope = scope;
    this.id = id;
    this.name = name;
    this.groupId = groupId;
    this.labels = List.copyOf(labels);
  }

  /** Each scope counts its sets from 1, so an id alone names no set. */
  public long id() {
    return id;
  }

  public String name() {
    return name;
  }

  public long groupId() {
    return groupId;
  }

  public List<String> labels() {
    return labels;
  }

  /** What the last poll advertised, or -1 before the first. */
  public int capacity() {
    return capacity;
  }

  /** The owner of its session, which may be a lingering one. */
  public Optional<String> owner() {
    synchronized (sets.lock) {
      return session().map(live -> live.owner);
    }
  }

  /** Whether a poll is waiting. */
  public boolean isPolled() {
    synchronized (sets.lock) {
      return session().filter(Session::isPolled).isPresent();
    }
  }

  /** Whether all that it had to tell has been fetched and acknowledged. */
  public boolean isAcknowledged() {
    synchronized (sets.lock) {
      return messages.isEmpty();
    }
  }

  public List<Runner> runners() {
    return sets.runnersOf(this);
  }

  /** The true counts, whatever the messages say. */
  public Statistics statistics() {
    synchronized (sets.lock) {
      List<Runner> runners = runners();
      int busy = (int) runners.stream().filter(Runner::busy).count();
      int idle = (int) runners.stream().filter(r -> r.online() && !r.busy()).count();
      int acquired = (int) assigned.values().stream().filter(Assignment::wasOffered).count();
      return new Statistics(
          offered.size(), acquired, assigned.size(), busy, runners.size(), busy, idle);
    }
  }

  /** Sends a message with these items, each of them JSON, and changes nothing else. */
  public void say(String... items) {
    synchronized (sets.lock) {
      send(Stream.of(items).map(Json.MAPPER::readTree).toList());
    }
  }

  /** Ends its session, if any: the queue then answers 401, and a refresh 404. */
  public void endSession() {
    endSession(Session.NOTHING);
  }

  void endSession(Reply toWaitingPoll) {
    synchronized (sets.lock) {
      session().ifPresent(live -> live.answer(toWaitingPoll));
      session = null;
    }
  }

  Optional<Session> session() {
    if (session != null && session.isAbandoned(sets.habits().sessionLinger)) {
      session = null;
    }
    return Optional.ofNullable(session);
  }

  Session openSession(String owner) {
    Optional<Session> other = session();
    if (other.isPresent()) {
      throw new ServiceRefusal(
          409,
          "RunnerScaleSetSessionConflictException",
          "The runner scale set %s already has an active session for owner %s."
              .formatted(name, other.get().owner));
    }
    session = new Session(this, owner);
    return session;
  }

  /** The capacity is a total, and a set that nobody listens to gets nothing. */
  boolean hasRoom() {
    return offered.size() + assigned.size() < capacity
        && session().isPresent()
        && !(sets.habits().skipsEmptySets && runners().isEmpty());
  }

  Statistics toldStatistics() {
    return sets.habits().distortion.apply(statistics());
  }

  void send(List<? extends JsonNode> items) {
    messages.add(items);
    // Later, so that what happens together is told together.
    sets.after(Duration.ZERO, this::deliver);
  }

  void deliver() {
    session().ifPresent(live -> live.deliverFrom(messages));
  }
}
