package io.runnel.cli.api;

import java.time.Instant;
import java.util.List;

/**
 * The jobs that pass a filter, oldest first.
 *
 * @param total how many passed, which may be more than are listed
 */
public record Jobs(Instant at, int total, List<JobInfo> jobs) {}
