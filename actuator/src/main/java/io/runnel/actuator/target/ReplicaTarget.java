package io.runnel.actuator.target;

import io.runnel.actuator.pool.Ref;
import io.runnel.schemas.Trouble;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A target whose size is a number in a manifest, which another controller turns into pods. */
abstract class ReplicaTarget implements Target {
  final Site site;
  final Ref target;
  final Writes writes;
  final Suspects suspects;

  /** The object that is written is the target itself, or an HRA in front of it. */
  ReplicaTarget(Site site, Ref target, Ref written) {
    this.site = site;
    this.target = target;
    this.writes = new Writes(site, written);
    this.suspects = new Suspects(site);
  }

  @Override
  public int size(Situation situation) {
    return replicas(site.read(target));
  }

  /** Left out, replicas means 1. */
  static int replicas(JsonNode manifest) {
    JsonNode replicas = manifest.path("spec").path("replicas");
    return replicas.isNumber() ? replicas.asInt(0) : manifest.isMissingNode() ? 0 : 1;
  }

  @Override
  public @Nullable Trouble trouble(Situation situation) {
    return writes.trouble();
  }

  @Override
  public @Nullable String overwritten(Instant now) {
    return writes.overwritten(now);
  }

  @Override
  public boolean isInABurst() {
    return writes.isInABurst();
  }
}
