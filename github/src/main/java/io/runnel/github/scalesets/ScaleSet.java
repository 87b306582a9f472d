package io.runnel.github.scalesets;

import io.runnel.schemas.Internal;
import java.util.List;

/**
 * A runner scale set at GitHub. Its labels are fixed when it is made.
 *
 * @param id unique only within its scope
 */
@Internal
public record ScaleSet(long id, String name, long groupId, List<String> labels) {
  /**
   * Those of these labels that it does not have. Enterprise Server before 3.21 drops all but the
   * name without an error, unless DistributedTask.AllowRunnerScaleSetCustomLabels is on.
   */
  public List<String> lacks(List<String> wanted) {
    return without(wanted, labels);
  }

  /** Its labels other than its name and these. They bring jobs to it all the same. */
  public List<String> exceeds(List<String> wanted) {
    return without(without(labels, wanted), List.of(name));
  }

  private static List<String> without(List<String> all, List<String> others) {
    return all.stream().filter(one -> others.stream().noneMatch(one::equalsIgnoreCase)).toList();
  }
}
