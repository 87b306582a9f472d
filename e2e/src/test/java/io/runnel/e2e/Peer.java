package io.runnel.e2e;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A program that others wrote, against which a trial checks a stand-in. No build runs the trials:
 * name one with {@code -Dtest}, and give each program's path in its variable.
 */
enum Peer {
  ARC_CONTROLLER("the controller manager of actions/actions-runner-controller"),
  ARC_WEBHOOK_SERVER("the githubwebhookserver of actions/actions-runner-controller"),
  ARC_LISTENER("the ghalistener of actions/actions-runner-controller"),
  SCALESET_EXAMPLE("the example dockerscaleset of actions/scaleset");

  private final String what;

  Peer(String what) {
    this.what = what;
  }

  Path path() {
    String variable = "RUNNEL_" + name();
    Path path = Path.of(System.getenv().getOrDefault(variable, "")).toAbsolutePath();
    if (!Files.isRegularFile(path) || !Files.isExecutable(path)) {
      throw Program.missing("Set " + variable + " to the path of " + what + ".");
    }
    return path;
  }

  Program program() {
    return Program.at(path());
  }
}
