package io.runnel.schemas.state;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.Since;
import io.runnel.schemas.event.Rejections;
import io.runnel.schemas.event.Settings;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Doc("What a fleet has once: its place in the log, its settings and its recent troubles.")
public record Fleet(
    Head head,
    Settings settings,
    @Doc("When a webhook or a pulled delivery last arrived.") @Nullable Instant lastDeliveryAt,
    @Doc("The latest of each cause, with the count since the log began.") List<Rejected> rejected,
    @Doc("Records that were unreadable, or on which a rule threw.") long setAside,
    @Since(2) @Doc("The format that its records may use; 0 until that is first raised.")
        int raisedTo,
    @Since(2) @Doc("The latest that these rules have begun, unless it was given up.")
        @Nullable Checkpointing checkpoint,
    @Since(2) @Doc("How many jobs wait in the overflow.") long overflow)
    implements Stored.Entry {

  public Fleet(
      Head head,
      Settings settings,
      @Nullable Instant lastDeliveryAt,
      List<Rejected> rejected,
      long setAside) {
    this(head, settings, lastDeliveryAt, rejected, setAside, 0, null, 0);
  }

  public static final String KEY = "fleet";

  @Override
  public String key() {
    return KEY;
  }

  /** The newest format that the fleet's events, decisions and stores may use. */
  public int format() {
    return Math.max(1, raisedTo);
  }

  public Fleet withFormat(int changed) {
    return new Fleet(
        head, settings, lastDeliveryAt, rejected, setAside, changed, checkpoint, overflow);
  }

  public Fleet withHead(Head changed) {
    return new Fleet(
        changed, settings, lastDeliveryAt, rejected, setAside, raisedTo, checkpoint, overflow);
  }

  public Fleet withSettings(Settings changed) {
    return new Fleet(
        head, changed, lastDeliveryAt, rejected, setAside, raisedTo, checkpoint, overflow);
  }

  public Fleet withLastDeliveryAt(Instant changed) {
    return new Fleet(head, settings, changed, rejected, setAside, raisedTo, checkpoint, overflow);
  }

  public Fleet withRejected(List<Rejected> changed) {
    return new Fleet(
        head, settings, lastDeliveryAt, changed, setAside, raisedTo, checkpoint, overflow);
  }

  public Fleet withOneMoreSetAside() {
    return new Fleet(
        head, settings, lastDeliveryAt, rejected, setAside + 1, raisedTo, checkpoint, overflow);
  }

  public Fleet withCheckpoint(@Nullable Checkpointing changed) {
    return new Fleet(
        head, settings, lastDeliveryAt, rejected, setAside, raisedTo, changed, overflow);
  }

  @Internal
  public Fleet withOverflow(long changed) {
    return new Fleet(
        head, settings, lastDeliveryAt, rejected, setAside, raisedTo, checkpoint, changed);
  }

  @Internal
  @Doc("How far a checkpoint has come.")
  public record Checkpointing(
      @Doc("Of the event that began it.") long offset,
      Instant at,
      @Doc("How many it has listed.") long records,
      @Doc("The place of the last of them; null once the checkpoint is whole.")
          @Nullable String cursor) {}

  @Doc("The last event that was decided.")
  public record Head(
      long offset, Instant time, int rulesVersion, @Doc("Of the chain.") Sha256 hash) {}

  @Doc("Refused deliveries, and when the latest were recorded.")
  public record Rejected(Rejections rejections, Instant at) {}
}
