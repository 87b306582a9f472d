package io.runnel.audit;

import io.runnel.schemas.Internal;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A name in which * stands for any text without a slash. As at GitHub, case does not count. */
@Internal
public final class Wildcard {
  private Wildcard() {}

  public static Pattern of(String name) {
    return Pattern.compile(
        Stream.of(name.split("\\*+", -1)).map(Pattern::quote).collect(Collectors.joining("[^/]*")),
        Pattern.CASE_INSENSITIVE);
  }

  /** The name is owner/name, or an owner for all of its repositories. */
  public static boolean covers(String name, String repository) {
    return of(name.contains("/") ? name : name + "/*").matcher(repository).matches();
  }
}
