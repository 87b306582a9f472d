package io.runnel.schemas.state;

import io.runnel.schemas.Doc;
import io.runnel.schemas.SetId;
import io.runnel.schemas.Since;
import io.runnel.schemas.event.SetMessage.Statistics;
import io.runnel.schemas.event.SetSession;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Since(2)
@Doc("A runner scale set that some pool serves.")
public record ScaleSet(
    SetId id,
    @Doc("As ingest was last told.") List<String> labels,
    int capacity,
    @Doc("Ingest is told again from time to time, in case it missed that.") Instant toldAt,
    @Nullable SetSession session,
    Messages messages)
    implements Stored.Entry {

  public static String key(SetId id) {
    return "set/" + id;
  }

  @Override
  public String key() {
    return key(id);
  }

  public ScaleSet told(List<String> changedLabels, int changedCapacity, Instant at) {
    return new ScaleSet(id, changedLabels, changedCapacity, at, session, messages);
  }

  public ScaleSet with(SetSession changed) {
    return new ScaleSet(id, labels, capacity, toldAt, changed, messages);
  }

  public ScaleSet with(Messages changed) {
    return new ScaleSet(id, labels, capacity, toldAt, session, changed);
  }

  @Doc("What the set's messages have said so far.")
  public record Messages(
      long number,
      long lastId,
      @Nullable Statistics statistics,
      @Doc("Jobs that GitHub counts as queued, and for which a runner stood idle in vain.")
          int disbelieved) {
    public static final Messages NONE = new Messages(0, 0, null, 0);
  }
}
