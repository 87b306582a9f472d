package io.runnel.actuator;

import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.target.ArcTarget;
import io.runnel.actuator.target.HraTarget;
import io.runnel.actuator.target.Means;
import io.runnel.actuator.target.ScaleTarget;
import io.runnel.actuator.target.Target;
import io.runnel.actuator.template.Sweeps;
import io.runnel.actuator.template.TemplateTarget;
import io.runnel.schemas.Internal;

/**
 * Gives each of one fleet's pools the adapter for its kind of target.
 *
 * @param installation the topic prefix, which marks the anchors
 */
@Internal
public record Targets(String installation, Sweeps sweeps) {
  public Target create(Declaration pool, Means means) {
    Ref target = pool.target();
    if (target == null) {
      return new TemplateTarget(means, installation, sweeps);
    }
    if (pool.kind() == Kind.HRA) {
      return new HraTarget(means, target);
    }
    return target.kind().isArcTarget()
        ? new ArcTarget(means, target, target)
        : new ScaleTarget(means, target);
  }
}
