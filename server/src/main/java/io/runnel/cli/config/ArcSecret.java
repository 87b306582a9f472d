package io.runnel.cli.config;

import io.runnel.github.Credentials;
import java.nio.file.Path;

/** Reads the credentials from a mounted Secret that has ARC's keys. */
final class ArcSecret {
  private ArcSecret() {}

  /** Throws an IllegalArgumentException whose message can be shown. */
  static Credentials read(Path folder) {
    Path token = folder.resolve("github_token");
    Path id = folder.resolve("github_app_id");
    Path installation = folder.resolve("github_app_installation_id");
    if (has(token) == has(id)) {
      throw new IllegalArgumentException(
          folder
              + " must hold either github_token, or github_app_id with github_app_private_key, and has "
              + (has(id) ? "both." : "neither."));
    }
    if (has(token)) {
      return new Credentials.Token(Secret.inFile(token));
    }
    var app =
        new Credentials.App(
            Secret.inFile(id).get(),
            Secret.inFile(folder.resolve("github_app_private_key")),
            has(installation) ? Forms.id(Secret.inFile(installation).get()) : null);
    app.checkKey();
    return app;
  }

  /** ARC takes an empty key for an absent one. */
  private static boolean has(Path key) {
    return key.toFile().length() > 0;
  }
}
