package io.runnel.audit.replay;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What came of holding a history against its recorded decisions.
 *
 * @param faults the first of each fleet, then the strays, then the anchors that were not found
 * @param undecided events at the end of a live log, which the scaler has yet to reach
 */
public record Verification(
    boolean verified, List<Fault> faults, List<Chained> fleets, long undecided) {
  /** The offset is that of the first event that differs; a stray or an anchor has none. */
  public record Fault(@Nullable String fleet, @Nullable Long offset, String message) {}

  /**
   * One fleet's chain as far as it holds. Its head is the hash after the event at the offset.
   *
   * @param opening the head of the part before, if the history opens with the state that was left
   */
  public record Chained(
      String fleet,
      int partition,
      long offset,
      String head,
      List<Stretch> stretches,
      @Nullable String opening) {
    public Chained(String fleet, int partition, long offset, String head, List<Stretch> stretches) {
      this(fleet, partition, offset, head, stretches, null);
    }
  }

  /**
   * The events of one version of the rules, both offsets included.
   *
   * @param decidedAgain false for rules that this release lacks, and until a checkpoint has given
   *     the state: only the chain was checked
   */
  public record Stretch(
      int rulesVersion, long from, long to, long events, long decisions, boolean decidedAgain) {}
}
