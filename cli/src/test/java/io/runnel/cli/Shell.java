package io.runnel.cli;

import io.runnel.cli.api.Json;
import io.runnel.cli.command.Stop;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;

/** Runs the command in this JVM, with only the variables that a test sets. */
final class Shell {
  final Map<String, String> environment = new HashMap<>();

  record Result(int exitCode, String out, String err) {
    JsonNode json() {
      return Json.MAPPER.readTree(out);
    }
  }

  record Background(Stop stop, CompletableFuture<Result> ended) {
    /** As a signal would. */
    Result end() {
      stop.asked().complete(null);
      return ended.join();
    }
  }

  /** Words are split at spaces. */
  Result run(String line) {
    return run(line, new Stop());
  }

  Background start(String line) {
    Stop stop = new Stop();
    return new Background(
        stop,
        CompletableFuture.supplyAsync(() -> run(line, stop), task -> new Thread(task).start()));
  }

  private Result run(String line, Stop stop) {
    var out = new StringWriter();
    var err = new StringWriter();
    String[] words = line.isEmpty() ? new String[0] : line.split(" ", -1);
    int exitCode =
        new Runnel(Map.copyOf(environment), stop)
            .execute(new PrintWriter(out, true), new PrintWriter(err, true), words);
    return new Result(exitCode, out.toString(), err.toString());
  }
}
