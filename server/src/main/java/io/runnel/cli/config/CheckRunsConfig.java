package io.runnel.cli.config;

import io.runnel.schemas.Internal;
import java.time.Duration;

/** After how long a wait a run's commit is told why, and whether in public repositories too. */
@Internal
public record CheckRunsConfig(Duration after, boolean publicRepositories) {}
