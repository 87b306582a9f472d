package io.runnel.schemas.state;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Since;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

@Doc("A cluster whose actuator has reported.")
public record Cluster(
    String name,
    String uid,
    long session,
    long sequence,
    @Doc("Its last report, or the end of a gap in the whole log.") Instant heardAt,
    Liveness liveness,
    @Doc("When it last came back from a silence.") @Nullable Instant returnedAt,
    boolean drained,
    @Doc("The UID of the last cluster that was refused under this name.")
        @Nullable String refusedUid,
    @Since(2) @Doc("Of its actuator's Lease; 0 if unknown.") long term)
    implements Stored.Entry {

  public Cluster(
      String name,
      String uid,
      long session,
      long sequence,
      Instant heardAt,
      Liveness liveness,
      @Nullable Instant returnedAt,
      boolean drained,
      @Nullable String refusedUid) {
    this(name, uid, session, sequence, heardAt, liveness, returnedAt, drained, refusedUid, 0);
  }

  @Override
  public String key() {
    return "cluster/" + name;
  }

  public Cluster with(Liveness changed, Instant heard) {
    return new Cluster(
        name, uid, session, sequence, heard, changed, returnedAt, drained, refusedUid, term);
  }

  public Cluster withDrained(boolean changed) {
    return new Cluster(
        name, uid, session, sequence, heardAt, liveness, returnedAt, changed, refusedUid, term);
  }

  public Cluster withRefusedUid(String changed) {
    return new Cluster(
        name, uid, session, sequence, heardAt, liveness, returnedAt, drained, changed, term);
  }

  @Doc("PROBATION: back from a second silence in a short time, and not yet trusted with jobs.")
  public enum Liveness {
    LIVE,
    SILENT,
    PROBATION
  }
}
