package io.runnel.cli.api;

import io.runnel.schemas.Internal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job or a whole run, as a user names it. Only a URL gives the repository. */
@Internal
public record JobReference(long id, @Nullable String repository, boolean isRun) {
  private static final String REPOSITORY = "(?<repository>[\\w.-]+/[\\w.-]+)";
  private static final String ID = "(?<id>\\d{1,19})";

  /** A job's page, its place in the API, its check's page, and the checks tab of a pull request. */
  private static final List<Pattern> URLS =
      Stream.of(
              "/actions/runs/\\d+/(?:attempts/\\d+/)?jobs?/" + ID,
              "/actions/jobs/" + ID,
              "(?<!/actions)/runs/" + ID,
              "/pull/\\d+/checks\\?(?:.*&)?check_run_id=" + ID)
          .map(tail -> Pattern.compile(".*/" + REPOSITORY + tail + "(?:[/?#&].*)?"))
          .toList();

  private static final Pattern RUN =
      Pattern.compile(".*/" + REPOSITORY + "/actions/runs/" + ID + "(?:/(?!.*job).*|[?#].*)?");

  /** Throws an IllegalArgumentException whose message can be shown. */
  public static JobReference parse(String text) {
    String given = text.strip();
    try {
      for (Pattern form : URLS) {
        Matcher url = form.matcher(given);
        if (url.matches()) {
          return new JobReference(Long.parseLong(url.group("id")), url.group("repository"), false);
        }
      }
      Matcher run = RUN.matcher(given);
      return run.matches()
          ? new JobReference(Long.parseLong(run.group("id")), run.group("repository"), true)
          : new JobReference(Long.parseLong(given), null, false);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "\""
              + text
              + "\" is neither a job's id nor the address of a job or a run, such as https://github.com/acme/app/actions/runs/1/job/2.",
          e);
    }
  }

  public boolean isIn(@Nullable String other) {
    return repository != null && repository.equalsIgnoreCase(other);
  }
}
