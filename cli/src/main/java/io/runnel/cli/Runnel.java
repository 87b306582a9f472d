package io.runnel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.runnel.audit.AuditException;
import io.runnel.cli.audit.ExplainCommand;
import io.runnel.cli.audit.ExportCommand;
import io.runnel.cli.audit.ReplayCommand;
import io.runnel.cli.audit.ReportCommand;
import io.runnel.cli.audit.SimulateCommand;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.Stop;
import io.runnel.cli.command.Variables;
import io.runnel.cli.config.Forms;
import io.runnel.cli.config.InvalidFiles;
import io.runnel.cli.demo.DemoCommand;
import io.runnel.cli.install.CheckCommand;
import io.runnel.cli.install.ForwardCommand;
import io.runnel.cli.install.RunCommand;
import io.runnel.cli.kafka.TopicsCommand;
import io.runnel.cli.logging.Printable;
import io.runnel.cli.migration.CutOverCommand;
import io.runnel.cli.migration.ImportCommand;
import io.runnel.cli.migration.ReleaseCommand;
import io.runnel.cli.operations.DoctorCommand;
import io.runnel.cli.operations.DrainCommand;
import io.runnel.cli.operations.JobsCommand;
import io.runnel.cli.operations.StatusCommand;
import io.runnel.cli.operations.UndrainCommand;
import io.runnel.cli.run.CannotRun;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.log.LogException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.AutoComplete.GenerateCompletion;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Reads the command line, runs one subcommand, and turns its end into an exit code. */
@Command(
    name = "runnel",
    description =
        "Scales self-hosted GitHub Actions runners on Kubernetes, and explains every decision.",
    mixinStandardHelpOptions = true,
    versionProvider = Runnel.Version.class,
    synopsisSubcommandLabel = "COMMAND",
    footer = "%nNew here? Try: runnel demo",
    subcommands = {
      DemoCommand.class,
      RunCommand.class,
      CheckCommand.class,
      StatusCommand.class,
      JobsCommand.class,
      ExplainCommand.class,
      DoctorCommand.class,
      DrainCommand.class,
      UndrainCommand.class,
      ExportCommand.class,
      ReplayCommand.class,
      ReportCommand.class,
      SimulateCommand.class,
      ForwardCommand.class,
      TopicsCommand.class,
      ImportCommand.class,
      CutOverCommand.class,
      ReleaseCommand.class,
      GenerateCompletion.class,
      HelpCommand.class
    })
public final class Runnel {
  @Internal public final Map<String, String> environment;
  @Internal public final Stop stop;

  Runnel(Map<String, String> environment, Stop stop) {
    this.environment = environment;
    this.stop = stop;
  }

  public static void main(String[] args) {
    Stop stop = new Stop();
    stop.exitWith(
        () ->
            new Runnel(System.getenv(), stop)
                .execute(
                    new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true),
                    new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true),
                    args));
  }

  int execute(PrintWriter out, PrintWriter err, String... args) {
    CommandLine command = commandLine().setOut(out).setErr(err);
    return command.execute(
        Stream.of(args).map(arg -> withTwoDashes(command, arg)).toArray(String[]::new));
  }

  CommandLine commandLine() {
    return new CommandLine(this)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOverwrittenOptionsAllowed(true)
        .setUsageHelpWidth(100)
        .setUsageHelpLongOptionsMaxWidth(36)
        .setDefaultValueProvider(new Variables(environment))
        .registerConverter(Duration.class, text -> convert(text, Forms::duration))
        .registerConverter(InetSocketAddress.class, text -> convert(text, Forms::address))
        .registerConverter(URI.class, text -> convert(text, Forms::url))
        .registerConverter(PoolId.class, text -> convert(text, PoolId::parse))
        .setParameterExceptionHandler(Runnel::wrongUse)
        .setExecutionExceptionHandler(Runnel::failed);
  }

  /** Go programs take -flag for --flag, and manifests written for ARC use both. */
  private static String withTwoDashes(CommandLine command, String arg) {
    String name = "-" + arg.split("=", 2)[0];
    CommandLine run = requireNonNull(command.getSubcommands().get("run"));
    return name.startsWith("--") && run.getCommandSpec().optionsMap().containsKey(name)
        ? "-" + arg
        : arg;
  }

  private static <T> T convert(String text, Function<String, T> form) {
    try {
      return form.apply(text);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }

  private static int wrongUse(ParameterException e, String[] args) {
    CommandLine command = e.getCommandLine();
    if (args.length == 0) {
      command.usage(command.getErr());
      return ExitCode.USAGE;
    }
    // What follows a mistyped flag may be its secret. So may the value of a flag that is found
    // where the one before it lacks its own.
    complain(
        command,
        e instanceof UnmatchedArgumentException unknown && unknown.isUnknownOption()
            ? "Unknown option: " + unknown.getUnmatched().get(0).split("=", 2)[0]
            : String.valueOf(e.getMessage()).replaceFirst("(?s)(but found '-[^=']*)=.*", "$1'"));
    UnmatchedArgumentException.printSuggestions(e, command.getErr());
    command.getErr().println("See: " + command.getCommandSpec().qualifiedName() + " --help");
    return ExitCode.USAGE;
  }

  private static int failed(Exception e, CommandLine command, ParseResult parsed) throws Exception {
    if (e instanceof InvalidFiles) {
      String.valueOf(e.getMessage()).lines().map(Printable::of).forEach(command.getErr()::println);
      return ExitCode.USAGE;
    }
    if (e instanceof Failure
        || e instanceof CannotRun
        || e instanceof LogException
        || e instanceof AuditException) {
      complain(command, String.valueOf(e.getMessage()));
      return e instanceof Failure failure ? failure.exitCode() : ExitCode.SOFTWARE;
    }
    throw e;
  }

  private static void complain(CommandLine command, String message) {
    message.lines().forEach(line -> command.getErr().println("runnel: " + Printable.of(line)));
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "runnel "
            + Objects.toString(
                Runnel.class.getPackage().getImplementationVersion(), "(not packaged)")
      };
    }
  }
}
