package io.runnel.audit.simulation;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** A job to be played: when it could start, how long it runs, and where. */
public record Work(Instant queuedAt, Duration duration, String repository, List<String> labels) {}
