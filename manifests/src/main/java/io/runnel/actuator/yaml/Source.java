package io.runnel.actuator.yaml;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.runnel.schemas.Internal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * One file that a command was given.
 *
 * @param named false if it was only found in a folder, where it may well be about something else
 */
@Internal
public record Source(Path file, boolean named, List<Node> documents) {
  static final int MAX_FILES = 10_000;
  private static final long MAX_FOLDER_BYTES = 2L * YamlFile.MAX_BYTES;
  private static final int MAX_FOLDER_VALUES = 2_000_000;
  private static final String STANDARD_INPUT = "standard input";
  private static final Pattern READ = Pattern.compile("(?i)[^.].*\\.(ya?ml|json)");
  private static final Pattern OF_RUNNERS =
      Pattern.compile("Runner[A-Z]|gha-runner-scale-set|githubConfig|fleets:");
  private static final Pattern PASSED_OVER = Pattern.compile("\\..*|node_modules");

  /** Reads files, the YAML and JSON files anywhere below folders, and the input for a dash. */
  public static List<Source> read(
      List<Path> paths, InputStream input, Problems problems, Problems notes) {
    Map<Path, Source> sources = new LinkedHashMap<>();
    for (Path path : paths) {
      boolean folder = Files.isDirectory(path);
      long values = 0;
      for (Path file : folder ? filesBelow(path, problems, notes) : List.of(path)) {
        Source source =
            sources.computeIfAbsent(
                file.toAbsolutePath().normalize(),
                unused -> read(file, !folder, input, problems, notes));
        values += source.documents().stream().mapToLong(it -> count(it.json())).sum();
        if (values > MAX_FOLDER_VALUES) {
          String cause =
              "The folder has more than %d values, with its aliases expanded. Name a folder inside it.";
          problems.add(new Problem(path.toString(), 0, cause.formatted(MAX_FOLDER_VALUES)));
          return List.of();
        }
      }
    }
    return List.copyOf(sources.values());
  }

  private static long count(JsonNode value) {
    return 1 + value.valueStream().mapToLong(Source::count).sum();
  }

  private static Source read(
      Path file, boolean named, InputStream input, Problems problems, Problems notes) {
    boolean piped = file.toString().equals("-");
    String name = piped ? STANDARD_INPUT : file.toString();
    Problems found = new Problems();
    List<Node> documents =
        YamlFile.read(name, () -> piped ? input : Files.newInputStream(file), found);
    if (!named && !found.isEmpty() && !isAboutRunners(file)) {
      Problem first = found.list().get(0);
      notes.add(new Problem(name, first.line(), "The file is skipped. " + first.message()));
      return new Source(file, false, List.of());
    }
    found.list().forEach(problems::add);
    // As a command that failed leaves it.
    boolean empty =
        piped ? documents.isEmpty() : Files.isRegularFile(file) && file.toFile().length() == 0;
    if (named && empty && found.isEmpty()) {
      problems.add(new Problem(name, 0, "The file is empty."));
    }
    return new Source(
        Path.of(name), named, documents.stream().map(it -> it.asDocument(problems)).toList());
  }

  /** A broken file that is about something else should not stop the reading of a repository. */
  private static boolean isAboutRunners(Path file) {
    try {
      return OF_RUNNERS.matcher(Files.readString(file, ISO_8859_1).replace("\0", "")).find();
    } catch (IOException e) {
      return true;
    }
  }

  /** The documents, with each list replaced by its items. */
  public static List<Node> objectsOf(List<Node> documents, Problems problems) {
    List<Node> objects = new ArrayList<>();
    for (Node document : documents) {
      if (document.json().isArray() || document.json().path("items").isArray()) {
        Node items = document.isMapping() ? document.get("items") : document;
        objects.addAll(objectsOf(items.items(), problems));
      } else {
        objects.add(document.asDocument(problems));
      }
    }
    return objects;
  }

  private static List<Path> filesBelow(Path folder, Problems problems, Problems notes) {
    var walk = new Walk(notes);
    String cause;
    try {
      // The dot makes a link to a folder a folder. No link to a folder below it is followed.
      Files.walkFileTree(folder.resolve("."), walk);
      if (!walk.files.isEmpty() && !walk.isTooMuch()) {
        return List.copyOf(walk.files);
      }
      cause =
          walk.files.isEmpty()
              ? "The folder has no .yaml, .yml or .json file."
              : "The folder has more than %d files or %d MB of YAML and JSON. Name a folder inside it."
                  .formatted(MAX_FILES, MAX_FOLDER_BYTES >> 20);
    } catch (IOException e) {
      cause = "The folder cannot be read, at " + e.getMessage() + ".";
    }
    problems.add(new Problem(folder.toString(), 0, cause));
    return List.of();
  }

  private static final class Walk extends SimpleFileVisitor<Path> {
    private final TreeSet<Path> files = new TreeSet<>();
    private final Problems notes;
    private long bytes;

    Walk(Problems notes) {
      this.notes = notes;
    }

    boolean isTooMuch() {
      return files.size() > MAX_FILES || bytes > MAX_FOLDER_BYTES;
    }

    @Override
    public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
      String name = String.valueOf(folder.getFileName());
      if (name.equals("templates") && Files.exists(folder.resolveSibling("Chart.yaml"))) {
        String message = "A chart's templates are skipped. To read them, pipe in helm template.";
        notes.add(new Problem(folder.normalize().toString(), 0, message));
        return FileVisitResult.SKIP_SUBTREE;
      }
      return !name.equals(".") && PASSED_OVER.matcher(name).matches()
          ? FileVisitResult.SKIP_SUBTREE
          : FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
      if (READ.matcher(String.valueOf(file.getFileName())).matches() && Files.isRegularFile(file)) {
        files.add(file.normalize());
        bytes += file.toFile().length();
      }
      return isTooMuch() ? FileVisitResult.TERMINATE : FileVisitResult.CONTINUE;
    }
  }
}
