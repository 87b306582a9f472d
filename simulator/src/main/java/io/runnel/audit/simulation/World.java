package io.runnel.audit.simulation;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** What is true, whatever an autoscaler believes. */
final class World {
  final Conditions conditions;
  final Timeline time;
  final Random random;
  final List<PoolModel> pools = new ArrayList<>();
  final GitHubModel github;

  World(Instant start, Map<PoolId, PoolSpec> specs, Conditions conditions) {
    this.conditions = conditions;
    time = new Timeline(start);
    // Neighbouring seeds would start Random off alike.
    random = new Random(conditions.seed() * 0x9E3779B97F4A7C15L);
    github = new GitHubModel(time, random, pools);
    specs.forEach(
        (id, spec) ->
            pools.add(new PoolModel(id, spec, conditions.startup(), time, random, github)));
  }
}
