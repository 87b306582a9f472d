package io.runnel.actuator.cluster;

import io.runnel.schemas.Internal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes what looks like a secret out of a container's words. In doubt it hides too much. */
@Internal
public final class Secrets {
  private static final String HIDDEN = "***";
  private static final String NAME =
      "(?:token|secret|passw(?:or)?d|jitconfig|credentials?|[_-]key|apikey|_pat)";
  private static final String VALUE = "(?:\"[^\"\\n]*+\"?|'[^'\\n]*+'?|\\S++)";

  /** The first group of each stays. */
  private static final List<Pattern> NAMED =
      List.of(
          Pattern.compile("(?s)(-----BEGIN [A-Z ]{0,30}KEY-----).*?(?:-----END[A-Z -]*+|\\z)"),
          Pattern.compile("(?i)(authorization[\"']?: *+)[^\\n]++"),
          Pattern.compile("(?i)(\\bbearer ++)\\S++"),
          Pattern.compile("(?i)(" + NAME + "\\w{0,30}+[\"']? *+[=:] *+)" + VALUE),
          Pattern.compile("(?i)(--(?:pat|[a-z-]{0,30}" + NAME + ") ++)" + VALUE),
          Pattern.compile("(://)[^/@\\s]++(?=@)"),
          Pattern.compile("(\\?)[\\w-]{1,40}+=[^\\s\"]*+"),
          Pattern.compile("\\b(gh[pousr]_|github_pat_|eyJ)[\\w.+/=-]++"),
          Pattern.compile("(?<![0-9a-f]|sha256:)()[0-9a-f]{32,}+"));

  private static final Pattern WRAPPED_BASE64 =
      Pattern.compile("(?:[\\w+/=-]{60,}+\\r?\\n)++(?:[\\w+/=-]++(?=\\r?\\n|$))?");

  private static final Pattern BASE64 = Pattern.compile("[\\w+/=-]{20,}+");

  private Secrets() {}

  public static String hide(String text) {
    String rest = WRAPPED_BASE64.matcher(text).replaceAll(run -> hideIfRandom(run.group()));
    // Before the rest of the base64, which a long name looks like too.
    for (Pattern pattern : NAMED) {
      rest = pattern.matcher(rest).replaceAll("$1" + HIDDEN);
    }
    return BASE64.matcher(rest).replaceAll(run -> hideIfRandom(run.group()));
  }

  /** Paths and names are long too, but seldom have both capitals and digits. */
  private static String hideIfRandom(String run) {
    boolean random =
        run.chars().anyMatch(Character::isUpperCase) && run.chars().anyMatch(Character::isDigit);
    return random ? HIDDEN : Matcher.quoteReplacement(run);
  }
}
