package io.runnel.audit.simulation;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** What is true of one fleet, whatever an autoscaler believes. */
final class World {
  final Conditions conditions;
  final Timeline time;
  final Random random;
  final List<PoolModel> pools = new ArrayList<>();
  final GitHubModel github;

  World(Timeline time, Conditions conditions) {
    this.conditions = conditions;
    this.time = time;
    // Neighbouring seeds would start Random off alike.
    random = new Random(conditions.seed() * 0x9E3779B97F4A7C15L);
    github = new GitHubModel(time, random, pools);
  }

  PoolModel add(PoolId id, PoolSpec spec) {
    PoolModel pool = new PoolModel(id, spec, this);
    pools.add(pool);
    return pool;
  }
}
