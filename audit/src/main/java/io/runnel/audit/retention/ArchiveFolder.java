package io.runnel.audit.retention;

import io.runnel.audit.AuditException;
import io.runnel.audit.history.Archive;
import io.runnel.audit.history.Export;
import io.runnel.audit.history.History;
import io.runnel.audit.history.Position;
import io.runnel.audit.replay.Replay;
import io.runnel.audit.replay.Verification;
import io.runnel.schemas.Internal;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The parts of one log in a directory. A part gets its name only once it is whole, on disk and
 * verified, so the names are all that has to be remembered across a crash.
 */
@Internal
public final class ArchiveFolder {

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final String UNVERIFIED = ".unverified";

  /** With each new part. A clock that is wrong by a year must not empty the archive. */
  private static final int MOST_EXPIRED = 2;

  /** The number gives the order, since a clock can go back. */
  public record Part(Path file, int number, Instant closedAt) {}

  private final Retention.Archiving archiving;
  private final Path directory;
  private final String prefix;
  private final Pattern names;

  public ArchiveFolder(Retention.Archiving archiving, String topicPrefix) {
    this.archiving = archiving;
    this.directory = archiving.directory();
    this.prefix = topicPrefix;
    this.names = Pattern.compile(Pattern.quote(prefix) + "-(\\d{6,9})-(\\d{8}T\\d{6}Z)\\.avro(.*)");
  }

  /** The verified parts, oldest first. */
  public List<Part> parts() {
    return named("");
  }

  public Optional<Part> last() {
    return parts().stream().reduce((older, newer) -> newer);
  }

  public boolean isDue(Instant now) {
    return last()
        .map(part -> !archiving.periodOf(part.closedAt()).equals(archiving.periodOf(now)))
        .orElse(true);
  }

  /** Where the archive ends. Finding that out checks that its last part can still be read. */
  public Optional<List<Position>> end() {
    return last().map(part -> new Archive(List.of(part.file())).end(share -> {}));
  }

  /**
   * Adds the next part, unless none is due or another process is at it.
   *
   * @param log gives what follows the archive's end, or all of the log if there is no part yet
   */
  public Optional<Part> close(Instant now, Function<Optional<List<Position>>, History> log) {
    if (!isDue(now)) {
      return Optional.empty();
    }
    try (FileChannel lock =
            FileChannel.open(
                Files.createDirectories(directory).resolve("." + prefix + ".lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
        FileLock held = lock.tryLock()) {
      if (held == null || !isDue(now)) {
        return Optional.empty();
      }
      Optional<Part> last = last();
      int number = last.map(Part::number).orElse(0) + 1;
      Path file =
          directory.resolve(
              String.format(Locale.ROOT, "%s-%06d-%s.avro", prefix, number, TIME.format(now)));
      Path unverified = file.resolveSibling(file.getFileName() + UNVERIFIED);
      for (Part leftOver : named(Pattern.quote(UNVERIFIED) + ".*")) {
        if (!leftOver.file().equals(unverified)) {
          Files.delete(leftOver.file());
        }
      }
      var unused = Export.write(log.apply(end()), unverified, Export.Format.AVRO, share -> {});
      verify(unverified, last);
      Files.move(unverified, file, StandardCopyOption.ATOMIC_MOVE);
      try (FileChannel folder = FileChannel.open(directory)) {
        folder.force(true); // Or a power loss could take the name after Kafka has been trimmed.
      }
      expire(now);
      return last();
    } catch (IOException e) {
      throw AuditException.of(directory, "written", e);
    }
  }

  private static void verify(Path file, Optional<Part> last) {
    Verification verification = verificationOf(file);
    Optional<String> fault =
        verification.faults().stream()
            .map(Verification.Fault::message)
            .findFirst()
            .or(
                () ->
                    last.filter(part -> !follows(verification, verificationOf(part.file())))
                        .map(
                            part ->
                                "It does not open at the heads that "
                                    + part.file().getFileName()
                                    + " ends at."));
    if (fault.isPresent()) {
      throw new AuditException(
          "%s does not verify. %s To accept it as it is, take %s off its name."
              .formatted(file, fault.get(), UNVERIFIED));
    }
  }

  private static Verification verificationOf(Path file) {
    return Replay.of(new Archive(List.of(file)), Replay.Options.ALL, share -> {}).verification();
  }

  /** A part that was accepted with a fault has no head to follow. */
  private static boolean follows(Verification next, Verification before) {
    return !before.verified()
        || next.fleets().stream()
            .allMatch(
                fleet ->
                    fleet.opening() == null
                        || before.fleets().stream()
                            .filter(
                                it ->
                                    it.fleet().equals(fleet.fleet())
                                        && it.partition() == fleet.partition())
                            .allMatch(it -> it.head().equals(fleet.opening())));
  }

  /** From the oldest, so that no gap opens. The newest stays, since the next goes on from it. */
  private void expire(Instant now) throws IOException {
    Duration keep = archiving.keep();
    for (Part part :
        parts().stream()
            .takeWhile(it -> keep != null && !it.closedAt().plus(keep).isAfter(now))
            .limit(Math.min(MOST_EXPIRED, parts().size() - 1))
            .toList()) {
      Files.delete(part.file());
    }
  }

  private List<Part> named(String suffix) {
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .flatMap(
              file -> {
                Matcher name = names.matcher(file.getFileName().toString());
                return name.matches() && name.group(3).matches(suffix)
                    ? Stream.of(
                        new Part(
                            file,
                            Integer.parseInt(name.group(1)),
                            TIME.parse(name.group(2), Instant::from)))
                    : Stream.empty();
              })
          .sorted(Comparator.comparingInt(Part::number))
          .toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw AuditException.of(directory, "read", e);
    }
  }
}
