package io.runnel.cli.logging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class LoggingTest {
  private static final Logger OWN = LoggerFactory.getLogger("io.runnel.test");
  private static final Logger LIBRARY = LoggerFactory.getLogger("org.example.library");

  private final PrintStream usual = System.err;
  private final ByteArrayOutputStream written = new ByteArrayOutputStream();

  @BeforeEach
  void capture() {
    System.setErr(new PrintStream(written, true, UTF_8));
    Logging.set(Logging.Detail.INFO, Logging.Format.TEXT);
  }

  @AfterEach
  void restore() {
    System.setErr(usual);
    Logging.set(Logging.Detail.INFO, Logging.Format.TEXT);
  }

  @Test
  void aJobsNameCannotForgeALineOrSteerTheTerminal() {
    OWN.info("Job {}", "büild\nERROR forged \033[2J");

    assertThat(lines())
        .singleElement()
        .asString()
        .endsWith("INFO  Job büild\\nERROR forged \\u001b[2J");
  }

  @Test
  void jsonKeepsTheTextAsItWas() {
    Logging.set(Logging.Detail.INFO, Logging.Format.JSON);
    OWN.warn("Job {}", "a\n\"b\"\u009b");

    assertThat(lines()).singleElement().asString().doesNotContain("\u009b");
    JsonNode line = JsonMapper.shared().readTree(lines().get(0));
    assertThat(line.get("level").asString()).isEqualTo("warn");
    assertThat(line.get("message").asString()).isEqualTo("Job a\n\"b\"\u009b");
  }

  @Test
  void aLibrarySaysOnlyItsErrorsAndEachOnce() {
    LIBRARY.warn("Connection to node 1 could not be established");
    for (int attempt = 0; attempt < 5; attempt++) {
      LIBRARY.error("Attempt " + attempt + " failed", new IOException("refused"));
    }

    assertThat(lines())
        .singleElement()
        .asString()
        .endsWith("org.example.library: Attempt 0 failed (IOException: refused)");
  }

  private List<String> lines() {
    return written.toString(UTF_8).lines().toList();
  }
}
