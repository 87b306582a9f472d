package io.runnel.audit.report;

import io.runnel.audit.Wildcard;
import io.runnel.schemas.Internal;
import java.util.List;

/**
 * Who pays for the jobs of some repositories.
 *
 * @param repositories each an owner, or owner/name, in which * stands for any text
 */
@Internal
public record CostCenter(String name, List<String> repositories) {
  boolean paysFor(String repository) {
    return repositories.stream().anyMatch(name -> Wildcard.covers(name, repository));
  }
}
