package io.runnel.cli.command;

import io.runnel.cli.config.ConfigFile;
import io.runnel.cli.config.Forms;
import io.runnel.cli.config.Secret;
import io.runnel.github.Trust;
import io.runnel.schemas.Internal;
import java.io.IOException;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A subcommand that asks a running Runnel. */
@Internal
public abstract class ClientCommand extends ResultCommand {
  @Option(
      names = "--server",
      paramLabel = "URL",
      order = LAST - 4,
      descriptionKey = "RUNNEL_SERVER",
      description = "Its admin port. Default: http://127.0.0.1:8080. Variable: RUNNEL_SERVER.")
  String server = "http://127.0.0.1:8080";

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      order = LAST - 3,
      descriptionKey = "RUNNEL_TOKEN_FILE",
      description =
          "Holds a reader's token, or admin.token, which --config can give too. Variable: RUNNEL_TOKEN_FILE.")
  @Nullable String tokenFile;

  @Option(
      names = "--ca-file",
      paramLabel = "FILE",
      order = LAST - 3,
      description = "Holds a private CA to trust for an https:// server.")
  @Nullable String caFile;

  @Option(
      names = "--fleet",
      paramLabel = "NAME",
      order = LAST - 2,
      description = "Only this fleet.")
  protected @Nullable String fleet;

  protected final AdminClient client() {
    if (fleet != null) {
      Failure.check("--fleet", fleet, Forms::name);
    }
    return new AdminClient(
        Failure.check(
            "--server", server.contains("://") ? server : "http://" + server, Forms::root),
        token(),
        fleet,
        caFile == null ? null : Failure.check("--ca-file", caFile, ClientCommand::trusting));
  }

  private static SSLContext trusting(String file) {
    try {
      return Trust.including(Secret.inFile(Path.of(file)).get());
    } catch (IOException e) {
      throw new IllegalArgumentException(e.getMessage() + ".", e);
    }
  }

  private @Nullable Secret token() {
    if (tokenFile != null) {
      return Failure.check("--token-file", tokenFile, file -> Secret.inFile(Path.of(file)));
    }
    return configFile == null
        ? null
        : ConfigFile.adminToken(configFile, environment()).orElse(null);
  }
}
