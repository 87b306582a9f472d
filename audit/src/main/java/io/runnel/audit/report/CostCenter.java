package io.runnel.audit.report;

import io.runnel.schemas.Internal;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Who pays for the jobs of some repositories.
 *
 * @param repositories each an owner, or owner/name, in which * stands for any text
 */
@Internal
public record CostCenter(String name, List<String> repositories) {
  boolean paysFor(String repository) {
    return repositories.stream()
        .map(given -> given.contains("/") ? given : given + "/*")
        .map(
            glob ->
                Stream.of(glob.split("\\*+", -1))
                    .map(Pattern::quote)
                    .collect(Collectors.joining("[^/]*")))
        .anyMatch(
            pattern ->
                Pattern.compile(pattern, Pattern.CASE_INSENSITIVE).matcher(repository).matches());
  }
}
