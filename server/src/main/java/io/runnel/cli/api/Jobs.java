package io.runnel.cli.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that pass a filter, oldest first.
 *
 * @param total how many passed, which may be more than are listed
 * @param readBackTo null unless jobs that ended before this time were too far back to be read
 */
public record Jobs(Instant at, int total, List<JobInfo> jobs, @Nullable Instant readBackTo) {
  public Jobs(Instant at, int total, List<JobInfo> jobs) {
    this(at, total, jobs, null);
  }
}
