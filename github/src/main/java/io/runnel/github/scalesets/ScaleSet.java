package io.runnel.github.scalesets;

import io.runnel.schemas.Internal;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A runner scale set at GitHub. Its labels are fixed when it is made.
 *
 * @param id unique only within its scope
 */
@Internal
public record ScaleSet(
    long id, String name, long groupId, List<String> labels, @Nullable Instant createdOn) {
  /**
   * Whether it has just these labels, besides its name. Enterprise Server before 3.21 drops all but
   * the name without an error, unless DistributedTask.AllowRunnerScaleSetCustomLabels is on.
   */
  public boolean hasLabels(List<String> wanted) {
    return withName(labels).equals(withName(wanted));
  }

  private Set<String> withName(List<String> others) {
    Set<String> all = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    all.add(name);
    all.addAll(others);
    return all;
  }
}
