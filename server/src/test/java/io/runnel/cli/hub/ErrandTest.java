package io.runnel.cli.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.runnel.schemas.Scope;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ErrandTest {
  private static final String ACME = "{'kind': 'organization', 'name': 'acme'}";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "null",
        "{'scope': ACME}",
        "{'errand': {'errand': 'ListFree'}}",
        "{'scope': {'name': 'acme'}, 'errand': {'errand': 'ListFree'}}",
        "{'scope': ACME, 'set': {'scope': ACME}, 'errand': {'errand': 'ListFree'}}",
        "{'scope': ACME, 'errand': {'errand': 'Find', 'name': 'linux'}}",
        "{'scope': ACME, 'errand': {'errand': 'Register', 'name': 'linux', 'labels': [null]}}"
      })
  void aRequestThatLacksAFieldIsTheClustersFault(String body) {
    assertThatExceptionOfType(Refusal.class)
        .isThrownBy(() -> read(body))
        .matches(refusal -> refusal.status == 400);
  }

  @Test
  void theSetAndTheGroupMayBeLeftOut() {
    assertThat(
            read(
                "{'scope': ACME, 'errand': {'errand': 'Register', 'name': 'linux', 'labels': []}}"))
        .isEqualTo(
            new Errand.Request(
                new Scope(Scope.Kind.ORGANIZATION, "acme"),
                null,
                new Errand.Register("linux", null, List.of())));
  }

  private static Errand.Request read(String body) {
    return Errand.Request.read(body.replace("ACME", ACME).replace('\'', '"').getBytes(UTF_8));
  }
}
