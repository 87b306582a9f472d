package io.runnel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DemoCommandTest {
  @Test
  void playsToTheEndAndSaysWhatIsAStandIn() {
    Shell.Result demo = new Shell().run("demo --once --json");

    assertThat(demo.exitCode()).as(demo.err()).isZero();
    assertThat(demo.err())
        .contains("stand-ins", "Only build-medium shrank")
        .containsPattern("acme/builders +open +3 +0 ");
    JsonNode outcome = demo.json();
    assertThat(outcome.get("succeeded").asInt())
        .isEqualTo(outcome.get("jobs").size())
        .isGreaterThanOrEqualTo(6);
    assertThat(outcome.get("interrupted").asInt()).isZero();
  }
}
