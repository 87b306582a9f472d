package io.runnel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.runnel.sandbox.Loopback;
import io.runnel.sandbox.github.JobSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Chromium in front of a real Runnel. The pictures are left in target/screenshots. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DashboardTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>";
  private static final String GPU_CARD = "#pools article:has([data-key='local/ci/gpu'])";
  private static final String DRAIN = "{\"pool\": \"local/ci/%s\", \"draining\": true}";
  private static final String FETCH =
      """
      const [url, mode, type, body] = arguments;
      const post = body ? {method: 'POST', headers: {'Content-Type': type}, body} : {};
      return fetch(url, {mode, ...post}).then(answer => answer.status, () => -1);
      """;
  private static final int BLOCKED = -1;
  private static final int OPAQUE = 0;

  @TempDir static Path directory;
  private static Browser browser;
  private static LiveRunnel runnel;

  @BeforeAll
  static void start() {
    browser = new Browser(directory);
    runnel = new LiveRunnel();
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.close();
    }
    if (runnel != null) {
      runnel.close();
    }
  }

  @BeforeEach
  void open() {
    browser.emulate(1200, 1400, "light");
    browser.open(runnel.url());
    browser.awaitText("#pools", "build-small");
  }

  @Test
  @Order(1)
  void aBurstIsFollowedLiveAndCanBeLookedAtAgain() throws IOException {
    List<Long> first = start("acme/app", "small", "lint", "unit tests", "docs");
    List<Long> second =
        start(
            "acme/api",
            "docker",
            "build image",
            "integration (1)",
            "integration (2)",
            "integration (3)");
    List<Long> training = start("acme/models", "gpu", "train", "evaluate");
    first.forEach(runnel.stage.github.jobs()::finish);
    start("acme/app", "arm64", "build arm64", "package", "smoke test");
    long waiting = runnel.queue("acme/models", "benchmark", "gpu");
    runnel.awaitState(waiting, "backlog");
    long last = runnel.queue("acme/models", "export weights", "gpu");
    second.subList(0, 3).forEach(runnel.stage.github.jobs()::finish);
    start("acme/web", "medium", "bundle", "browser tests");

    Stream.of("compile", "test (1)", "test (2)")
        .forEach(name -> runnel.awaitState(runnel.queueInSet("acme/app", name), "running"));

    browser.awaitText("#counts", "11 running", "2 in the backlog");
    browser.awaitText("#sets", "acme/builders session open", "3 running · 0 queued · capacity 10");
    browser.awaitText(GPU_CARD, "2 desired 2 running 0 queued", "at its maximum of 2");
    browser.awaitText("#waits", "benchmark", "Every matching pool is full");
    browser.awaitText("#deliveries", "test (2) in progress", "scale set");
    browser.awaitText(
        "#health", "All is well", "7 of 7 pools available", "listening to 1 of 1 scale set");
    assertThat(
            browser
                .run("return document.querySelector(arguments[0]).ariaLabel", GPU_CARD + " svg")
                .asString())
        .startsWith("Peaks: desired 2, running 2");
    browser.screenshot("light");
    Instant full = Instant.now();

    training.forEach(runnel.stage.github.jobs()::finish);
    runnel.awaitState(last, "running");
    browser.awaitText("#waits", "No job is waiting");
    assertThat(browser.errors()).isEmpty();

    browser.run(
        "const at = document.getElementById('at'), time = new Date(arguments[0]); at.step = 'any'; at.valueAsNumber = time - time.getTimezoneOffset() * 60000; at.form.requestSubmit()",
        full.toString());
    browser.awaitText("#health", "As it was at");
    browser.awaitText("#waits", "benchmark", "export weights");
    browser.screenshot("earlier");
    browser.awaitText("#past", "This is the past");
    browser.click("#waits [data-key='" + waiting + "']");
    browser.awaitText("#story", "benchmark in the backlog", "As it was at");
    browser.click("#close");
    browser.run(
        "const chart = document.querySelector(arguments[0]); chart.dispatchEvent(new MouseEvent('click', {bubbles: true, clientX: chart.getBoundingClientRect().left}))",
        GPU_CARD + " svg");
    browser.awaitText("#counts", "0 running");
    browser.click("#live");
    browser.awaitText("#counts", "11 running", "0 in the backlog");

    browser.enter("#find input", "https://github.com/acme/models/actions/runs/1/job/" + waiting);
    browser.awaitText(
        "#story", "benchmark running", "Pools full", "Started", "Waited", "Node", "actions-runner");
    browser.screenshot("job");
  }

  @Test
  void aScaleSetsJobThatNoWebhookNamedIsFoundByItsAddress() throws IOException {
    runnel.stage.sendWebhooks(false);
    long job = runnel.queueInSet("acme/web", MARKUP + " in a set");
    try {
      browser.awaitText("#deliveries", MARKUP + " in a set in progress");
    } finally {
      runnel.stage.sendWebhooks(true);
    }

    browser.enter("#find input", "https://git.example.com/acme/web/actions/runs/1/job/" + job);

    browser.awaitText(
        "#story",
        MARKUP + " in a set running",
        "provisional",
        "assigned to the scale set acme/builders",
        "in a message to the scale set");
    await()
        .untilAsserted(
            () ->
                assertThat(browser.run("return location.hash").asString())
                    .doesNotContain("actions"));
    browser.screenshot("set-job");
  }

  @Test
  void markupInNamesAndLabelsStaysText() throws IOException {
    long job = runnel.queue("acme/app", MARKUP, "<i>tpu</i>");

    browser.awaitText("#waits", MARKUP, "No pool matches", "<i>tpu</i>");
    browser.awaitText("#deliveries", MARKUP);
    browser.awaitText("#health", "No pool has the label <i>tpu</i>");
    browser.click("#waits [data-key='" + job + "']");
    browser.awaitText("#story", MARKUP, "fits no pool", "local/ci/gpu");
    browser.screenshot("markup");

    assertThat(
            browser
                .run(
                    "return document.querySelectorAll(':is(main, dialog) :is(img, script, i)').length")
                .asInt())
        .isZero();
    assertThatThrownBy(() -> browser.run("document.body.innerHTML = arguments[0]", MARKUP))
        .hasMessageContaining("TrustedHTML");
    assertThat(
            browser
                .run("return performance.getEntriesByType('resource').map(entry => entry.name)")
                .valueStream()
                .map(JsonNode::asString))
        .isNotEmpty()
        .allMatch(url -> url.startsWith(runnel.url() + "/"));
  }

  @Test
  void aRejectedDeliveryShowsItsCauseInDarkAndNarrowWindows() throws Exception {
    runnel.deliverUnsigned();
    browser.awaitText("#rejections", "refused with 401", "ignature");
    String background = "return getComputedStyle(document.body).backgroundColor";
    JsonNode light = browser.run(background);

    browser.emulate(1200, 1200, "dark");
    assertThat(browser.run(background)).isNotEqualTo(light);
    browser.screenshot("dark");

    browser.emulate(360, 1500, "light");
    assertThat(browser.run("return document.documentElement.scrollWidth").asInt()).isEqualTo(360);
    browser.screenshot("narrow");
  }

  @Test
  void anEmptyFleetAndAnUnknownJobSayWhatToDo() throws IOException {
    browser.click("#fleet option:last-child");
    browser.awaitText("#pools", "No pools. Create a RunnerPool");
    browser.awaitText("#health", "Something needs mending", "no delivery yet");
    browser.screenshot("empty");

    browser.enter("#find input", "404");
    browser.awaitText("#story", "Job 404 is unknown in fleet quiet");
    browser.click("#close");
    await()
        .atMost(LiveRunnel.PATIENCE)
        .untilAsserted(
            () -> assertThat(browser.run("return location.hash").asString()).doesNotContain("job"));
  }

  @Test
  void anyAddressOfAJobOrARunLeadsToItFromAnyFleet() {
    long job = runnel.queue("acme/app", "sought", "medium");
    runnel.awaitState(job, "running");
    long run = runnel.stage.github.jobs().get(job).runId();
    for (String tail :
        List.of("runs/" + job, "pull/7/checks?check_run_id=" + job, "actions/runs/" + run)) {
      browser.open(runnel.url() + "/#fleet=quiet");
      browser.awaitText("#pools", "No pools");
      browser.enter("#find input", "https://github.com/acme/app/" + tail);
      browser.awaitText("#story", "sought running");
    }
    runnel.stage.github.jobs().finish(job);
  }

  @Test
  void aFocusedRowKeepsTheFocusWhenNewsArrives() {
    JobSpec hosted = JobSpec.of("acme/app", "ubuntu-latest");
    long job = runnel.stage.github.jobs().queue(hosted.named("focused"));
    browser.awaitText("#deliveries", "focused");
    browser.run(
        "document.querySelector(arguments[0]).focus()",
        "#deliveries [data-key='" + job + " queued']");
    runnel.stage.github.jobs().queue(hosted.named("newer"));
    browser.awaitText("#deliveries", "newer");

    assertThat(browser.run("return document.activeElement.innerText").asString())
        .isEqualTo("focused");
    assertThat(browser.text("#health")).doesNotContain("ubuntu-latest");
  }

  @Test
  void aTypedTimeStaysWhileTheFocusIsOnItsButton() {
    browser.run("at.value = '2020-01-01T00:00'; document.querySelector('#at + button').focus()");
    runnel.stage.github.jobs().queue(JobSpec.of("acme/app", "ubuntu-latest").named("meanwhile"));
    browser.awaitText("#deliveries", "meanwhile");
    browser.press("\n");

    browser.awaitText("#pools", "Nothing is recorded for this time");
  }

  @Test
  void aTimeBeforeTheLogSaysSoAndOneToComeIsNow() {
    browser.open(runnel.url() + "/#at=2020-01-01T00:00:00Z");
    browser.awaitText("#pools", "Nothing is recorded for this time");
    browser.run(
        "const at = document.getElementById('at'); at.value = '2999-01-01T00:00'; at.form.requestSubmit()");
    browser.awaitText("#pools", "build-small");
    assertThat(browser.text("#past")).isEmpty();

    browser.run("history.back()");
    browser.awaitText("#pools", "Nothing is recorded for this time");
    assertThat(browser.run("return document.getElementById('at').value").asString())
        .matches("20(19|20)-.*");
  }

  @Test
  @Order(Integer.MAX_VALUE - 1)
  void amongSixtyPoolsANamedOneIsThreeActionsAway() throws IOException {
    runnel.stage.apply(
        IntStream.rangeClosed(1, 53)
            .mapToObj(
                team ->
                    """
        ---
        apiVersion: runnel.io/v1alpha1
        kind: RunnerPool
        metadata: {name: team-%1$02d, namespace: ci}
        spec: {organization: acme, labels: [team-%1$02d], maxRunners: 4, draining: %2$b, template: {}}
        """
                        .formatted(team, team == 50))
            .collect(Collectors.joining()));
    browser.awaitText("#health", "of 60 pools");
    start("acme/web", "team-41", "bundle it", "test it");
    browser.awaitText("#pools", "team-41 local/ci 2 running");
    assertThat(browser.text("#pools")).containsSubsequence("team-50", "team-41", "team-01");

    for (int width : List.of(1200, 360)) {
      browser.emulate(width, 1500, "light");
      browser.open(runnel.url());
      browser.awaitText("#pools", "team-53");
      assertThat(browser.run("return document.documentElement.scrollWidth").asInt())
          .isEqualTo(width);
      assertThat(browser.run("return document.getElementById('pools').offsetHeight").asInt())
          .isLessThan(2600);
      browser.screenshot("sixty-" + width);

      browser.press("/");
      browser.press("team-41");
      browser.press("\n");

      browser.awaitText("#pool", "team-41", "Runners", "bundle it", "test it");
      browser.screenshot("pool-" + width);
    }
  }

  @Test
  void aPageOfAnotherOriginCanNeitherReadNorDrain() throws Exception {
    String pools = runnel.url() + "/api/v1/pools";
    String drains = runnel.url() + "/api/v1/drains";
    String order = DRAIN.formatted("build-large");
    HttpServer site = HttpServer.create(Loopback.address(0), 0);
    site.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().set("Content-Type", "text/html");
          exchange.sendResponseHeaders(200, 0);
          exchange.close();
        });
    site.start();
    try {
      browser.open("http://" + Loopback.HOST + ":" + site.getAddress().getPort());
      assertThat(fetch("/", "cors")).isEqualTo(200);
      assertThat(fetch(pools, "cors")).isEqualTo(BLOCKED);
      assertThat(fetch(pools, "no-cors")).isEqualTo(BLOCKED);
      assertThat(fetch(drains, "cors", "application/json", order)).isEqualTo(BLOCKED);
      assertThat(fetch(drains, "no-cors", "text/plain", order)).isIn(BLOCKED, OPAQUE);
    } finally {
      site.stop(0);
    }

    // A site whose own name leads to loopback is the same origin, as far as the browser knows.
    String renamed = runnel.url().replace(Loopback.HOST, Browser.OTHER_NAME);
    browser.open(renamed);
    assertThat(fetch("/api/v1/pools", "cors")).isEqualTo(403);
    assertThat(fetch("/api/v1/drains", "cors", "application/json", order)).isEqualTo(403);

    // Orders are decided in turn, so once this one shows, any earlier one would too.
    browser.open(runnel.url());
    assertThat(fetch(drains, "cors", "application/json", DRAIN.formatted("build-arm")))
        .isEqualTo(202);
    browser.run("document.getElementById('further').open = true");
    browser.awaitText("#health", "Pool local/ci/build-arm. It is drained");
    assertThat(browser.text("#health")).doesNotContain("build-large");
  }

  @Test
  void underAnotherNameTheTokenOpensThePage() {
    browser.open(runnel.url().replace(Loopback.HOST, Browser.OTHER_NAME));
    browser.awaitText("#login", "needs a token");
    browser.enter("#login input", LiveRunnel.TOKEN);
    browser.awaitText("#pools", "build-small");
    browser.run("sessionStorage.clear()");
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void whenRunnelStopsThePageKeepsWhatItKnewAndSaysSo() throws IOException {
    runnel.stop();

    browser.awaitText("#problem", "Runnel does not answer", "how things stood at");
    assertThat(browser.text("#pools")).contains("build-small");
    browser.awaitText("#health", "Not known at present");
    browser.screenshot("error");
  }

  private static List<Long> start(String repository, String label, String... names) {
    List<Long> jobs = Stream.of(names).map(name -> runnel.queue(repository, name, label)).toList();
    jobs.forEach(job -> runnel.awaitState(job, "running"));
    return jobs;
  }

  private static int fetch(String... urlModeTypeAndBody) {
    return browser.run(FETCH, urlModeTypeAndBody).asInt();
  }
}
