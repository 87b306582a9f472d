package io.runnel.actuator.cause;

import io.runnel.actuator.cluster.Setback;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Trouble;
import java.util.regex.Pattern;

/** The way out of a setback or a trouble. */
@Internal
public final class Advice {
  private static final int OUTDATED = 7;
  private static final Pattern NO_COMMAND =
      Pattern.compile("exec: |executable file|no command specified");
  private static final String COMMAND =
      "Correct the container's command, or use an image that has it and may run it.";

  private Advice() {}

  /** The cause, the container's last words if they are known, and then the way out. */
  public static String explain(Setback setback, LastWords words) {
    return cause(setback, words) + " " + wayOut(setback, words);
  }

  public static Finding fault(String subject, Setback setback, LastWords words) {
    return Finding.fault(subject, cause(setback, words), wayOut(setback, words));
  }

  private static String cause(Setback setback, LastWords words) {
    String said = words.text().isEmpty() ? "" : ", after it said \"" + words.text() + "\"";
    return setback + said + ".";
  }

  /** Parts a trouble's message into its cause and its way out. */
  public static Finding finding(Finding.Level level, String subject, Trouble trouble) {
    String message = trouble.message();
    int end =
        switch (trouble.reason()) {
          case INVALID_POOL, UNSCHEDULABLE -> -1;
          // These quote others, who may use several sentences.
          case PODS_NOT_STARTING, RUNNERS_FAILING -> message.lastIndexOf(". ");
          default -> message.indexOf(". ");
        };
    return end < 0
        ? new Finding(level, subject, message, fix(trouble.reason()))
        : new Finding(level, subject, message.substring(0, end + 1), message.substring(end + 2));
  }

  private static String fix(Reason trouble) {
    return switch (trouble) {
      case TARGET_MISSING -> "Create the target, or correct the name that points to it.";
      case PERMISSION_MISSING -> "Grant the permission that is named.";
      case CONFLICT -> "Leave the target one writer.";
      case UNSCHEDULABLE -> "Add nodes that fit its pods, or lower what they request.";
      case QUOTA_EXCEEDED -> "Raise the namespace's ResourceQuota, or lower maxRunners.";
      case RUNNERS_FAILING -> "Mend the cause; Runnel tries again by itself.";
      case INVALID_POOL -> "Correct its manifest. runnel check FILE names the line.";
      default -> "See the pool's conditions and events, with kubectl describe.";
    };
  }

  /** Always one sentence. */
  private static String wayOut(Setback setback, LastWords words) {
    if (setback.hasRun()) {
      return afterExit(setback, words);
    }
    if (setback.reason().contains("Image")) {
      return "Correct the image's name and tag, or give the pod imagePullSecrets and a way to the registry.";
    }
    if (NO_COMMAND.matcher(setback.message()).find()) {
      return COMMAND;
    }
    return switch (setback.reason()) {
      case "CreateContainerConfigError" ->
          setback.message().contains("runAsNonRoot")
              ? "Give the container a numeric runAsUser, which is 1001 in GitHub's image."
              : "Create the Secret, ConfigMap or key that is named, or correct the reference to it.";
      case "FailedMount", "FailedAttachVolume", "FailedMapVolume" ->
          "Create what the volume refers to, or correct the pod's volumes.";
      case "FailedCreatePodSandBox", "NetworkNotReady" ->
          "Check the node's network plugin and container runtime, and the pod's runtimeClassName.";
      case "Evicted" ->
          "Request the memory and storage that the pod uses, or give it larger nodes.";
      default -> "Mend what the kubelet names, in the pod template or on the node.";
    };
  }

  private static String afterExit(Setback setback, LastWords words) {
    int code = setback.exit() == null ? 0 : setback.exit().code();
    if (setback.reason().equals("OOMKilled")) {
      return "Raise the container's memory limit.";
    }
    if (code == OUTDATED && setback.container().equals("runner")) {
      return "Use a recent image, since this code means that GitHub refuses the runner's version.";
    }
    if (code == 126 || code == 127) {
      return COMMAND;
    }
    if (words.text().contains("exec format error")) {
      return "Use an image for the node's architecture, or select nodes that fit the image.";
    }
    if (words.forbidden()) {
      return "Let Runnel's ServiceAccount get pods/log, and the container's last words will be shown here.";
    }
    return words.text().isEmpty() && setback.message().isEmpty()
        ? "Check the container's command, and that pods can reach GitHub."
        : "Mend what the container complains of, in its image or the pod template.";
  }
}
