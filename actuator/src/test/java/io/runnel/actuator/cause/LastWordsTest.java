package io.runnel.actuator.cause;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.cluster.Secrets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LastWordsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ACTIONS_RUNNER_INPUT_JITCONFIG=eyIucnVubmVyIjoiZXlKaFoyVnVkRTVoYldVaU9 | eyIucn
          + ./run.sh --jitconfig eyIucnVubmVyIjoiZXlKaFoyVnVkRTVoYldVaU9 | ZXlKaF
          + ./config.sh --url https://github.com/acme --token AABFHJKLMNPQ | AABF
          bad credentials ghp_abcdefghijklmnop | abcdef
          > Authorization: Basic aHVudGVyMg== | aHVud
          {"client_secret": "correct horse"} | horse
          DB_PASSWORD=hunter2 | hunter2
          proxy http://ci:hunter2@proxy:3128 refused | hunter2
          GET https://blob.example/a?sv=1&sig=abc%2Fdef failed | abc%2F
          using 0123456789abcdef0123456789abcdef01234567 | 89abcdef
          """)
  void secretsAreHidden(String line, String secret) {
    assertThat(LastWords.of(line).text()).contains("***").doesNotContain(secret);
  }

  @Test
  void theShortEndOfWrappedBase64IsHiddenToo() {
    String log = "config:\n" + ("Zm9v1".repeat(15) + "\n").repeat(3_000) + "c2VjcmV0\nfailed";

    assertThat(LastWords.of(log).text()).isEqualTo("config: | *** | failed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/home/runner/externals/node20/bin/node: not found",
        "Must not run interactively with sudo",
        "ACTIONS_RUNNER_INPUT_JITCONFIG is not set in linux-0badc0de-x7k2m9qp",
        "Http response code: NotFound from 'POST https://api.github.com/actions/runner-registration'"
      })
  void plainErrorsStayWhole(String line) {
    assertThat(LastWords.of(line + "\n").text()).isEqualTo(line);
  }

  @Test
  void onlyTheLastLinesStayWithoutTracesOrColours() {
    String trace = "[RUNNER 2026-01-01 00:00:00Z INFO Listener] Step\n".repeat(9);

    assertThat(LastWords.of("a\nb\nc\nd\n\n\033[31me\033[0m\n" + trace + "f\007").text())
        .isEqualTo("b | c | d | e | f");
  }

  @Test
  void theLineAfterASecretKeepsItsFirstWord() {
    String secret = "eyJhIjoiQjdkOXhRMiJ9".repeat(4);

    assertThat(Secrets.hide("Started with " + secret + "\nNo route to the proxy"))
        .doesNotContain(secret)
        .endsWith("No route to the proxy");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "K8S_REGISTRY_PASSWORD=\"hunter2\"",
        "S3_UPLOAD_ACCESS_TOKEN: hunter2",
        "REGISTRY_PASSWORD=Summer24!hunter2",
        "password = hunter2"
      })
  void aValueIsHiddenWhateverItsNameLooksLike(String line) {
    assertThat(Secrets.hide(line)).doesNotContain("hunter2");
  }
}
