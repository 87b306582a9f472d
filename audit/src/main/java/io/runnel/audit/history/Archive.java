package io.runnel.audit.history;

import static java.util.Objects.requireNonNull;

import io.runnel.audit.AuditException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The files of {@code runnel export}, each of which must start where the one before it ended. */
public final class Archive implements History {
  private final List<Part> parts = new ArrayList<>();

  private record Part(Path file, long length, List<Position> start) {
    /** Offsets only grow, so this orders the parts of one log. */
    long age() {
      return start.stream().mapToLong(position -> position.event() + position.decision()).sum();
    }
  }

  /** One file or more, in any order. A folder stands for the parts in it. */
  public Archive(List<Path> files) {
    for (Path file : files.stream().flatMap(Archive::filesIn).toList()) {
      try (ArchivePart part = ArchivePart.open(file)) {
        parts.add(new Part(file, part.length(), part.start()));
      }
    }
    // A part with no entries starts where the next one does.
    parts.sort(Comparator.comparingLong(Part::age).thenComparingLong(Part::length));
  }

  @Override
  public List<Position> start() {
    return parts.get(0).start();
  }

  @Override
  public void read(Consumer<Entry> action, DoubleConsumer progress) {
    var unused = readToEnd(action, progress);
  }

  @Override
  public void readOpening(Consumer<Entry> action) {
    var unused =
        readOpening(
            parts.get(0),
            entry -> {
              action.accept(entry);
              return true;
            });
  }

  @Override
  public List<History> laterParts() {
    return parts.stream().skip(1).<History>map(part -> new Archive(List.of(part.file()))).toList();
  }

  @Override
  public History since(Instant time) {
    for (int first = parts.size() - 1; first > 0; first--) {
      if (readOpening(
          parts.get(first), entry -> !requireNonNull(entry.event()).time().isAfter(time))) {
        return new Archive(parts.stream().skip(first).map(Part::file).toList());
      }
    }
    return this;
  }

  private static boolean readOpening(Part part, Predicate<Entry> reader) {
    try (ArchivePart open = ArchivePart.open(part.file())) {
      return open.readOpening(reader);
    }
  }

  private static Stream<Path> filesIn(Path given) {
    if (!Files.isDirectory(given)) {
      return Stream.of(given);
    }
    try (Stream<Path> all = Files.list(given)) {
      // A hidden file is the system's own, as are the ._ files that macOS leaves on a share.
      List<Path> files =
          all.filter(file -> file.getFileName().toString().matches("(?i)[^.].*\\.avro"))
              .sorted()
              .toList();
      if (files.isEmpty()) {
        throw new AuditException(
            given
                + " is a folder with no .avro file in it. Name an export, or the folder that holds its parts.");
      }
      return files.stream();
    } catch (IOException e) {
      throw AuditException.of(given, "read", e);
    }
  }

  /** Where the next part starts. Finding that out reads, and so checks, all of the archive. */
  public List<Position> end(DoubleConsumer progress) {
    return readToEnd(entry -> {}, progress);
  }

  private List<Position> readToEnd(Consumer<Entry> action, DoubleConsumer progress) {
    double total = parts.stream().mapToLong(Part::length).sum();
    List<Position> end = start();
    long done = 0;
    for (int i = 0; i < parts.size(); i++) {
      Part part = parts.get(i);
      if (!part.start().equals(end)) {
        throw new AuditException(
            "%s does not start where %s ends: a part is missing, given twice, or of another log. The one starts at the event offsets %s, and the other ends at %s."
                .formatted(
                    part.file(), parts.get(i - 1).file(), events(part.start()), events(end)));
      }
      long before = done;
      try (ArchivePart open = ArchivePart.open(part.file())) {
        end = open.read(action, bytes -> progress.accept((before + bytes) / total));
      }
      done += part.length();
    }
    return end;
  }

  private static List<Long> events(List<Position> positions) {
    return positions.stream().map(Position::event).toList();
  }
}
