package io.runnel.cli.released;

import io.runnel.actuator.yaml.Problem;
import io.runnel.actuator.yaml.Problems;
import io.runnel.cli.config.ConfigFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** What the command line and the configuration file take, as their own parsers tell it. */
public final class Settings {
  private static final String NO_KEY = "zzzzzzzzzzzzzzzzzzzz";
  private static final Pattern KEYS = Pattern.compile(NO_KEY + ".* The keys here are (.*)\\.");
  private static final Pattern VARIABLE = Pattern.compile("\\b(RUNNEL|GITHUB)_[A-Z_]+");

  private Settings() {}

  public static Promises ofCommands(CommandLine root) {
    Promises promises = new Promises();
    describe(root, promises);
    return promises;
  }

  private static void describe(CommandLine command, Promises promises) {
    String name = command.getCommandSpec().qualifiedName();
    promises.offer(name);
    for (ArgSpec argument : command.getCommandSpec().args()) {
      List<String> spellings =
          argument instanceof OptionSpec option
              ? List.of(option.names())
              : List.of("argument " + ((PositionalParamSpec) argument).index().min());
      for (String spelling : spellings) {
        forms(argument).forEach(form -> promises.offer(name, spelling + form));
      }
      if (argument.required()) {
        promises.need(name, spellings.get(0));
      }
    }
    command.getSubcommands().values().forEach(below -> describe(below, promises));
  }

  private static Stream<String> forms(ArgSpec argument) {
    Stream.Builder<String> forms = Stream.builder();
    forms.add(argument.arity().max() == 0 ? "" : " VALUE");
    if (argument.isMultiValue()) {
      forms.add(" VALUE" + argument.splitRegex() + "...");
    }
    Class<?> type = argument.auxiliaryTypes()[0];
    if (type.isEnum()) {
      for (Object value : type.getEnumConstants()) {
        forms.add(" " + value.toString().toLowerCase(Locale.ROOT));
      }
    }
    VARIABLE
        .matcher(
            Objects.toString(argument.descriptionKey(), "")
                + " "
                + String.join(" ", argument.description()))
        .results()
        .forEach(variable -> forms.add(" from " + variable.group()));
    return forms.build();
  }

  /** Puts an unknown key in each place, and reads from the complaint which keys belong there. */
  public static Promises ofConfiguration(Path scratch) throws IOException {
    Promises promises = new Promises();
    probe("", "%s", scratch, promises);
    return promises;
  }

  private static void probe(String path, String around, Path file, Promises promises)
      throws IOException {
    Files.writeString(file, around.formatted("{" + NO_KEY + ": 1}"));
    Problems problems = new Problems();
    ConfigFile.read(file, Map.of(), problems);
    for (Problem problem : problems.list()) {
      Matcher known = KEYS.matcher(problem.message());
      if (known.find()) {
        for (String key : known.group(1).split(", ", -1)) {
          promises.offer(path + key);
          probe(path + key + ".", around.formatted("{" + key + ": %s}"), file, promises);
          probe(path + key + "[].", around.formatted("{" + key + ": [%s]}"), file, promises);
        }
      }
    }
  }
}
