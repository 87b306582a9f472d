package io.runnel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import io.runnel.cli.api.Json;
import io.runnel.sandbox.ChildProcess;
import io.runnel.sandbox.Loopback;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Headless Chromium, through the few WebDriver commands that the tests need. */
final class Browser implements AutoCloseable {
  /** The one name that resolves, and to loopback. */
  static final String OTHER_NAME = "runnel.test";

  private static final Path SCREENSHOTS = Path.of("target", "screenshots");
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final ChildProcess driver;
  private final String session;

  /** Skips the test without Chromium, or fails it if RUNNEL_REQUIRE_CLUSTER is true. */
  Browser(Path directory) {
    Map<String, ?> options = Map.of("binary", onPath("chromium"), "args", flags(directory));
    int port = Loopback.freePort();
    driver =
        ChildProcess.start(
            new ProcessBuilder(onPath("chromedriver"), "--port=" + port),
            directory.resolve("chromedriver.log"));
    driver.await(
        "chromedriver listens",
        LiveRunnel.PATIENCE,
        () -> driver.log().contains("started successfully"));
    String sessions = "http://" + Loopback.HOST + ":" + port + "/session";
    Map<String, ?> wanted =
        Map.of("goog:chromeOptions", options, "goog:loggingPrefs", Map.of("browser", "SEVERE"));
    session =
        sessions
            + "/"
            + send("POST", sessions, Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                .get("sessionId")
                .asString();
  }

  /** Loads it afresh, even if only the fragment differs. */
  void open(String url) {
    command("url", Map.of("url", "about:blank"));
    command("url", Map.of("url", url));
  }

  /** The value that the script returns, or that its promise gives. */
  JsonNode run(String script, String... arguments) {
    return command("execute/sync", Map.of("script", script, "args", arguments));
  }

  /** What a user sees in the element: nothing, if it is hidden. */
  String text(String selector) {
    return run(
            "const e = document.querySelector(arguments[0]); return e?.checkVisibility() ? e.innerText : ''",
            selector)
        .asString()
        .replaceAll("\\s+", " ");
  }

  void awaitText(String selector, String... parts) {
    await()
        .atMost(LiveRunnel.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(text(selector))
                    .as(() -> selector + " in: " + text("body"))
                    .contains(parts));
  }

  /** Tries again if an update replaces the element meanwhile. */
  void click(String selector) {
    await()
        .atMost(LiveRunnel.PATIENCE)
        .ignoreExceptionsInstanceOf(IllegalStateException.class)
        .untilAsserted(() -> command(element(selector) + "/click", Map.of()));
  }

  void enter(String selector, String text) {
    command(element(selector) + "/value", Map.of("text", text + "\n"));
  }

  /** Types into whatever has the focus. A line break is the Enter key. */
  void press(String keys) {
    List<Map<String, String>> strokes =
        keys.replace('\n', '\uE007')
            .chars()
            .mapToObj(Character::toString)
            .flatMap(
                key ->
                    Stream.of("keyDown", "keyUp").map(type -> Map.of("type", type, "value", key)))
            .toList();
    command(
        "actions",
        Map.of("actions", List.of(Map.of("type", "key", "id", "keyboard", "actions", strokes))));
  }

  /** What the console got since the last call: script errors, and refusals by the page's policy. */
  List<String> errors() {
    return command("se/log", Map.of("type", "browser"))
        .valueStream()
        .map(entry -> entry.get("message").asString())
        .toList();
  }

  void emulate(int width, int height, String colorScheme) {
    devTools(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    devTools(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colorScheme))));
  }

  void screenshot(String name) throws IOException {
    String png = devTools("Page.captureScreenshot", Map.of()).get("data").asString();
    Files.write(
        Files.createDirectories(SCREENSHOTS).resolve(name + ".png"),
        Base64.getDecoder().decode(png));
  }

  @Override
  public void close() {
    try (driver) {
      send("DELETE", session, Map.of());
    }
  }

  private static List<String> flags(Path directory) {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--hide-scrollbars",
                "--remote-debugging-pipe",
                "--host-resolver-rules=MAP %s %2$s, MAP * ~NOTFOUND, EXCLUDE %2$s, EXCLUDE %3$s"
                    .formatted(OTHER_NAME, Loopback.HOST, SignInTest.ADDRESS),
                "--user-data-dir=" + directory.resolve("profile")));
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox");
    }
    return flags;
  }

  static String onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .map(directory -> Path.of(directory, program))
        .filter(Files::isExecutable)
        .map(Path::toString)
        .findFirst()
        .orElseGet(
            () -> {
              String advice =
                  program + " is not on PATH. To get it: apt-get install chromium chromium-driver";
              if (Boolean.parseBoolean(System.getenv("RUNNEL_REQUIRE_CLUSTER"))) {
                throw new IllegalStateException("RUNNEL_REQUIRE_CLUSTER is true, but " + advice);
              }
              return abort(advice);
            });
  }

  private String element(String selector) {
    return "element/"
        + command("element", Map.of("using", "css selector", "value", selector))
            .iterator()
            .next()
            .asString();
  }

  private JsonNode devTools(String method, Map<String, ?> parameters) {
    return command("goog/cdp/execute", Map.of("cmd", method, "params", parameters));
  }

  private JsonNode command(String path, Map<String, ?> body) {
    return send("POST", session + "/" + path, body);
  }

  private static JsonNode send(String method, String url, Map<String, ?> body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url))
            .timeout(LiveRunnel.PATIENCE)
            .method(
                method, HttpRequest.BodyPublishers.ofString(Json.MAPPER.writeValueAsString(body)))
            .build();
    HttpResponse<String> answer =
        HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    JsonNode value = Json.MAPPER.readTree(answer.body()).get("value");
    if (answer.statusCode() != 200) {
      throw new IllegalStateException(url + ": " + value.path("message").asString());
    }
    return value;
  }
}
