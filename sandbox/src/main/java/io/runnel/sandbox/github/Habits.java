package io.runnel.sandbox.github;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * How the Actions service behaves. It begins as github.com was measured to. Where nobody knows, or
 * reports differ, each reading can be chosen. A change counts from the next event on.
 */
public final class Habits {
  /** How a job comes to be a set's. */
  public enum Flavour {
    /** As github.com: at once, under a {@code jobId}. There is no {@code acquirejobs}. */
    ASSIGNING,
    /** As Enterprise Server: offered under a {@code runnerRequestId}, and assigned if acquired. */
    ACQUIRING
  }

  volatile Flavour flavour = Flavour.ASSIGNING;
  volatile Duration adminTokenLifetime = ofMinutes(15);
  volatile Duration queueTokenLifetime = ofMinutes(50);
  volatile Duration pollHold = ofSeconds(50);
  volatile Duration sessionLinger = ofSeconds(75);
  volatile Duration assignmentLifetime = ofMinutes(5);
  volatile boolean reassignsFirst;
  volatile boolean dropsExtraLabels;
  volatile boolean strandsAtZero;
  volatile boolean strandsWithSet;
  volatile boolean skipsEmptySets;
  volatile boolean sharesAssigned;
  volatile boolean omitsQueueUrl;
  volatile Set<String> lostItems = Set.of();
  volatile UnaryOperator<Statistics> distortion = UnaryOperator.identity();

  Habits() {}

  public void flavour(Flavour flavour) {
    this.flavour = flavour;
  }

  public void issueAdminTokensLasting(Duration lifetime) {
    adminTokenLifetime = lifetime;
  }

  public void issueQueueTokensLasting(Duration lifetime) {
    queueTokenLifetime = lifetime;
  }

  /** How long a poll waits for a message before it gets 202. */
  public void holdPollsFor(Duration hold) {
    pollHold = hold;
  }

  /** How long a session that nobody polls lasts, and keeps others out. */
  public void letSessionsLingerFor(Duration linger) {
    sessionLinger = linger;
  }

  /** When an assignment that no runner took is cancelled and made anew, three times at most. */
  void reassignAfter(Duration lifetime) {
    assignmentLifetime = lifetime;
  }

  /** Whether the new assignment is told of before the end of the old one. */
  void reassignBeforeCancelling(boolean on) {
    reassignsFirst = on;
  }

  /** As Enterprise Server without its flag: a new set has only its name, and no error says so. */
  public void dropExtraLabels(boolean on) {
    dropsExtraLabels = on;
  }

  /** Whether a job that queues while a set's capacity is 0 never reaches it, or merely waits. */
  void strandJobsQueuedAtZeroCapacity(boolean on) {
    strandsAtZero = on;
  }

  /** Whether the waiting jobs of a deleted set reach no other set, or are assigned anew. */
  void strandJobsOfDeletedSets(boolean on) {
    strandsWithSet = on;
  }

  /** Whether a set gets no job until it has a runner. */
  void skipSetsWithoutRunners(boolean on) {
    skipsEmptySets = on;
  }

  /** Whether a classic runner can take a job that is assigned, which ends the assignment. */
  void letClassicRunnersTakeAssignedJobs(boolean on) {
    sharesAssigned = on;
  }

  /** Whether sessions are opened and refreshed with an empty queue URL. */
  public void omitQueueUrls(boolean on) {
    omitsQueueUrl = on;
  }

  /** Leaves items of these types, such as {@code JobCompleted}, out of all messages. */
  public void loseItems(String... types) {
    lostItems = Set.of(types);
  }

  /** Passes the true statistics through this before they are sent. */
  public void distortStatistics(UnaryOperator<Statistics> distortion) {
    this.distortion = distortion;
  }
}
