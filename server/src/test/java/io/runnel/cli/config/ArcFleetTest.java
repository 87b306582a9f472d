package io.runnel.cli.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.runnel.github.Credentials;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class ArcFleetTest {
  @Test
  void takesTheVariablesOfArc() {
    FleetConfig fleet =
        fleet(
            Map.of(
                "GITHUB_WEBHOOK_SECRET_TOKEN",
                "hush",
                "GITHUB_TOKEN",
                "ghp_a\n",
                "GITHUB_ENTERPRISE_URL",
                "https://git.example.com/",
                "GITHUB_URL",
                "https://overruled.example.com"));

    assertThat(fleet.name()).isEqualTo("default");
    assertThat(fleet.webhookSecrets()).map(Secret::get).containsExactly("hush");
    assertThat(((Credentials.Token) fleet.credentials()).token().get()).isEqualTo("ghp_a");
    assertThat(fleet.api().url()).hasToString("https://git.example.com/api/v3");
    assertThat(fleet.namespaces()).isEmpty();
  }

  @Test
  void aFlagBeatsItsVariable() {
    FleetConfig fleet =
        fleet(
            Map.of("GITHUB_WEBHOOK_SECRET_TOKEN", "old"),
            "--github-webhook-secret-token=${new}",
            "--watch-namespace",
            "ci");

    assertThat(fleet.webhookSecrets()).map(Secret::get).containsExactly("${new}");
    assertThat(fleet.namespaces()).singleElement().extracting("name").isEqualTo("ci");
  }

  @Test
  void whatTheChartLeavesEmptyIsNotSet() {
    FleetConfig fleet =
        fleet(
            Map.of("GITHUB_WEBHOOK_SECRET_TOKEN", "", "GITHUB_TOKEN", "", "GITHUB_APP_ID", "0"),
            "--watch-namespace=");

    assertThat(fleet.hearsOfJobs()).isFalse();
    assertThat(fleet.credentials()).isNull();
    assertThat(fleet.api().url()).hasToString("https://api.github.com");
  }

  @Test
  void halfAnAppIsRefused() {
    assertThatThrownBy(() -> fleet(Map.of("GITHUB_APP_ID", "12")))
        .hasMessageContaining("needs both GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY");
    assertThatThrownBy(
            () -> fleet(Map.of("GITHUB_APP_ID", "12"), "--github-app-private-key", "hunter2"))
        .hasMessageStartingWith("--github-app-private-key is wrong")
        .hasMessageNotContaining("hunter2");
  }

  private static FleetConfig fleet(Map<String, String> environment, String... flags) {
    return CommandLine.populateCommand(new ArcFleet(), flags)
        .unless(Config.DEFAULTS, environment)
        .get(0);
  }
}
