package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which processes the launcher gives the JVM's optimizing compiler, which is its level 4. */
class CompilerTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          run                         | 1
          run --roles=ingest,actuator | 1
          run --roles=ingest          | 4
          run --roles scaler          | 4
          replay                      | 4
          """)
  void onlyAProcessForFloodsHasIt(String command, int level) {
    // The JVM prints its flags and ends before Runnel starts.
    Program launcher = Program.runnelAsShipped().with("JAVA_OPTS", "-XX:+PrintFlagsFinal -version");

    assertThat(launcher.given(command.split(" ")).output())
        .containsPattern("TieredStopAtLevel += " + level);
  }
}
