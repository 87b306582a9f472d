package io.runnel.ingest;

import io.runnel.github.Deliveries;
import io.runnel.github.Deliveries.Attempt;
import io.runnel.github.PayloadException;
import io.runnel.schemas.Retry;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Keeps on disk what a forwarder's receiver has refused, and offers it again until it is taken.
 * Left to the cursor, it would be lost with the end of the window, or of GitHub's log.
 */
final class RefusedDeliveries implements Puller.Receiver, Routines.Step {
  private static final Logger LOG = LoggerFactory.getLogger(RefusedDeliveries.class);
  private static final int MAX_FILES = 1_000;

  private record Kept(Attempt attempt, Deliveries.Request request) {
    Kept {
      Objects.requireNonNull(attempt);
      Objects.requireNonNull(request);
    }
  }

  private final Path folder;
  private final Relay relay;
  private final Clock clock;
  private final Map<Path, Retry> retries = new HashMap<>();

  RefusedDeliveries(Path folder, Relay relay, Clock clock) {
    this.folder = folder;
    this.relay = relay;
    this.clock = clock;
  }

  @Override
  public void accept(Attempt attempt, Deliveries.Request request) {
    relay.accept(attempt, request);
  }

  @Override
  public boolean counts() {
    return true;
  }

  @Override
  public synchronized boolean keeps(Attempt attempt, Deliveries.Request request) {
    Path file = folder.resolve("%019d.json".formatted(attempt.id()));
    Path draft = folder.resolve("new");
    try {
      Files.createDirectories(folder);
      if (files().size() >= MAX_FILES) {
        return false;
      }
      try (FileOutputStream out = new FileOutputStream(draft.toFile())) {
        out.write(JsonMapper.shared().writeValueAsBytes(new Kept(attempt, request)));
        out.getFD().sync();
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      return true;
    } catch (IOException e) {
      LOG.warn("A refused delivery cannot be kept in {}: {}", folder, e.toString());
      return false;
    }
  }

  @Override
  public boolean run() {
    try {
      List<Path> files = files();
      retries.keySet().retainAll(Set.copyOf(files));
      for (Path file : files) {
        offer(file);
      }
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException("The folder " + folder + " cannot be used: " + e + ".", e);
    }
  }

  private void offer(Path file) throws IOException {
    Retry retry = retries.computeIfAbsent(file, unused -> Puller.newRetry());
    if (!retry.hasPassed(clock.instant())) {
      return;
    }
    try {
      Kept kept = JsonMapper.shared().readValue(Files.readAllBytes(file), Kept.class);
      relay.accept(kept.attempt(), kept.request());
      Files.delete(file);
    } catch (PayloadException | Puller.UnclearRefusal | JacksonException e) {
      retry.failAt(clock.instant());
      LOG.warn(
          "The delivery in {} is still to be forwarded. Delete the file to drop it. {}",
          file,
          e instanceof JacksonException ? "It cannot be read." : e.getMessage());
    }
  }

  private List<Path> files() throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(".json")).sorted().toList();
    }
  }
}
