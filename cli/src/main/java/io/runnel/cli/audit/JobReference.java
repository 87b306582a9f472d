package io.runnel.cli.audit;

import io.runnel.cli.command.Failure;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job as a user names it. Only a URL gives the repository. */
record JobReference(long id, @Nullable String repository) {
  private static final String REPOSITORY = "(?<repository>[^/]+/[^/]+)";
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

  static JobReference parse(String text) {
    String given = text.strip();
    try {
      for (Pattern form : URLS) {
        Matcher url = form.matcher(given);
        if (url.matches()) {
          return new JobReference(Long.parseLong(url.group("id")), url.group("repository"));
        }
      }
      return new JobReference(Long.parseLong(given), null);
    } catch (NumberFormatException e) {
      throw Failure.wrongUse(
          given.contains("/actions/runs/") && !given.contains("/job")
              ? "That is the address of a whole run. Open one of its jobs, and give that address: it has /job/ in it."
              : "\""
                  + text
                  + "\" is neither a job's id nor its address, such as https://github.com/acme/app/actions/runs/1/job/2.");
    }
  }

  boolean isIn(@Nullable String other) {
    return repository != null && repository.equalsIgnoreCase(other);
  }
}
