package io.runnel.cli.api;

import io.runnel.schemas.Internal;
import io.runnel.schemas.Reason;
import java.util.List;
import java.util.regex.Pattern;

/** Why jobs wait, in words that quote nothing from a cluster and so suit any audience. */
@Internal
public final class Waiting {
  /** The labels of GitHub's standard runners, such as ubuntu-24.04-arm or macos-latest-large. */
  private static final Pattern HOSTED =
      Pattern.compile(
          "(?i)(ubuntu|windows|macos)-(latest|slim|\\d+(\\.\\d+)?)(-(arm|intel|large|xlarge|vs\\d+|\\d+-cores?))?");

  private Waiting() {}

  /** Whether a job that fits no pool is simply one for GitHub's own runners. */
  public static boolean isForGitHub(List<String> labels) {
    return labels.size() == 1 && HOSTED.matcher(labels.get(0)).matches();
  }

  /** A pool's trouble. */
  public static String because(Reason trouble) {
    return switch (trouble) {
      case UNSCHEDULABLE -> "The cluster has no room for the pool's pods.";
      case QUOTA_EXCEEDED -> "The pool's namespace has used up its quota.";
      case RUNNERS_FAILING -> "The pool's runners fail before they take a job.";
      case PODS_NOT_STARTING -> "The pool's pods do not start.";
      default -> "The pool needs its administrator (" + trouble.code().replace('_', ' ') + ").";
    };
  }
}
