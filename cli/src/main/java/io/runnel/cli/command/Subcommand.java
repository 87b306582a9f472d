package io.runnel.cli.command;

import static java.util.Objects.requireNonNull;

import io.runnel.cli.Runnel;
import io.runnel.cli.config.Config;
import io.runnel.cli.config.ConfigFile;
import io.runnel.cli.config.Forms;
import io.runnel.cli.logging.Logging;
import io.runnel.schemas.Internal;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** What every subcommand has. */
@Command(sortOptions = false, abbreviateSynopsis = true, optionListHeading = "%n")
@Internal
public abstract class Subcommand implements Callable<Integer> {
  /** Puts the shared options after a command's own. */
  public static final int LAST = 100;

  public static final String DEFAULT_PREFIX = "runnel";

  @ParentCommand private @Nullable Runnel runnel;
  @Spec private @Nullable CommandSpec spec;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      order = LAST,
      descriptionKey = "RUNNEL_CONFIG",
      description = "The configuration file. Variable: RUNNEL_CONFIG.")
  protected @Nullable Path configFile;

  @Option(
      names = "--log-level",
      paramLabel = "LEVEL",
      order = LAST + 1,
      descriptionKey = "RUNNEL_LOG_LEVEL",
      description = "error, warn, info (the default), debug or trace. Variable: RUNNEL_LOG_LEVEL.")
  Logging.@Nullable Detail logLevel;

  @Option(
      names = "--log-format",
      paramLabel = "FORMAT",
      order = LAST + 2,
      descriptionKey = "RUNNEL_LOG_FORMAT",
      description = "text (the default) or json. Variable: RUNNEL_LOG_FORMAT.")
  Logging.Format logFormat = Logging.Format.TEXT;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      order = LAST + 3,
      description = "Show this help.")
  boolean help;

  /** Returns the exit code, or throws a {@link Failure}. */
  protected abstract int run(Console console) throws InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    Logging.set(logLevel == null ? usualLogLevel() : logLevel, logFormat);
    return run(new Console(requireNonNull(spec).commandLine().getOut()));
  }

  protected Logging.Detail usualLogLevel() {
    return Logging.Detail.INFO;
  }

  /** For what is not a result: progress, and problems. */
  protected final Console stderr() {
    return new Console(requireNonNull(spec).commandLine().getErr());
  }

  protected final Map<String, String> environment() {
    return requireNonNull(runnel).environment;
  }

  protected final Stop stop() {
    return requireNonNull(runnel).stop;
  }

  /** The value of --topic-prefix, or else the file's, or else the default. */
  public static String prefixOf(@Nullable String flag, Config.Kafka file) {
    return flag == null
        ? Objects.requireNonNullElse(file.topicPrefix(), DEFAULT_PREFIX)
        : Failure.check("--topic-prefix", flag, Forms::topicPrefix);
  }

  /** Reads the configuration, and logs its warnings. */
  protected final Config config() {
    Config config =
        configFile == null ? Config.DEFAULTS : ConfigFile.read(configFile, environment());
    config.warnings().forEach(warning -> LoggerFactory.getLogger(getClass()).warn("{}", warning));
    return config;
  }
}
