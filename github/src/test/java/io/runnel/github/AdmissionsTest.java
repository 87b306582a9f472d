package io.runnel.github;

import static io.runnel.sandbox.github.Call.CREATE_ADMIN_TOKEN;
import static io.runnel.sandbox.github.Call.CREATE_REGISTRATION_TOKEN;
import static io.runnel.sandbox.github.Call.FIND_SETS;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.github.scalesets.ScaleSets;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Scope;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdmissionsTest {
  private static final Scope ACME = new Scope(Scope.Kind.ORGANIZATION, "acme");

  @AutoClose private final StandInGitHub standIn = StandInGitHub.start();
  private final SkippingClock clock = new SkippingClock();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final Endpoint endpoint = Endpoint.of(URI.create(standIn.url() + "/api/v3"));
  private final Credentials token = new Credentials.Token(standIn.credentials()::token);
  private final GitHub github = new GitHub("cloud", endpoint, token, meters, clock);
  private final ScaleSets sets = new ScaleSets(github, ACME);

  @ParameterizedTest
  @CsvSource({
    "https://www.github.com,ORGANIZATION,acme,https://github.com/acme",
    "https://github.com,REPOSITORY,acme/app,https://github.com/acme/app",
    "https://acme.ghe.com,ENTERPRISE,acme-inc,https://acme.ghe.com/enterprises/acme-inc",
    "https://api.example.com:8443,ORGANIZATION,repos,https://api.example.com:8443/repos"
  })
  void aScopeIsNamedByItsPage(URI web, Scope.Kind kind, String name, String page) {
    URI derived = Endpoint.of(Endpoint.apiUrlOf(web)).webUrl();
    assertThat(Admissions.pageOf(derived, new Scope(kind, name))).isEqualTo(page);
  }

  @Test
  void allWhoAskAtOnceShareOneChain() {
    var shouted = new Scope(Scope.Kind.ORGANIZATION, "ACME");
    var asked = Stream.of(ACME, shouted, ACME, shouted).map(github.serviceAccess()::admin).toList();

    assertThat(asked.stream().map(CompletableFuture::join).distinct()).hasSize(1);
    sets.obtain(null, "one", List.of()).join();
    assertThat(standIn.calls().toRestApi()).isEqualTo(2);
    assertThat(meters.get("runnel_github_calls").tag("operation", "create_scale_set").counter())
        .matches(counter -> counter.count() == 1);
  }

  @Test
  void theTokenIsRenewedAMinuteBeforeItExpires() {
    standIn.scaleSets().habits().issueAdminTokensLasting(ofMinutes(60));
    sets.find(null, "builders");
    clock.skip(ofMinutes(50));
    sets.find(null, "builders");
    assertThat(standIn.calls().count(CREATE_ADMIN_TOKEN)).isOne();

    clock.skip(ofMinutes(9));
    sets.find(null, "builders");
    assertThat(standIn.calls().count(CREATE_ADMIN_TOKEN)).isEqualTo(2);
  }

  @Test
  void theOldTokenServesWhileItsRenewalFailsAndNoLonger() {
    sets.find(null, "builders");
    standIn.calls().failAll(new Fault.Status(503), CREATE_REGISTRATION_TOKEN);
    clock.skip(ofMinutes(14));
    assertThat(sets.find(null, "builders")).isEmpty();
    assertThat(standIn.calls().count(CREATE_REGISTRATION_TOKEN, 503)).isOne();

    clock.skip(ofSeconds(61));
    assertThatThrownBy(() -> sets.find(null, "builders")).hasMessageContaining("503");
    standIn.calls().heal();
    assertThat(sets.find(null, "builders")).isEmpty();
  }

  @Test
  void aClockThatIsAheadDoesNotRenewAtEveryCall() {
    clock.skip(ofMinutes(30));
    sets.find(null, "builders");
    sets.find(null, "builders");
    assertThat(standIn.calls().count(CREATE_ADMIN_TOKEN)).isOne();
  }

  @Test
  void aRefusedTokenIsReplacedOnce() {
    sets.find(null, "builders");
    standIn.scaleSets().revokeAdminTokens();
    assertThat(sets.find(null, "builders")).isEmpty();

    standIn.calls().failAll(new Fault.Status(401), FIND_SETS);
    assertThatThrownBy(() -> sets.find(null, "builders"))
        .hasMessageContainingAll("401", "may manage self-hosted runners", "ActivityId");
    assertThat(standIn.calls().count(CREATE_ADMIN_TOKEN)).isEqualTo(3);
  }

  @Test
  void aRegistrationTokenThatIsNotKnownYetIsTriedAgain() {
    standIn.calls().fail(CREATE_ADMIN_TOKEN, 1, new Fault.Status(401));
    assertThat(sets.find(null, "builders")).isEmpty();
    assertThat(standIn.calls().count(CREATE_REGISTRATION_TOKEN)).isOne();
  }

  @Test
  void anAppSignsInThroughItsInstallation() {
    var app =
        new Credentials.App(
            standIn.credentials().appId(), standIn.credentials()::appPrivateKey, null);
    standIn.scaleSets().create("orgs/acme", "builders");

    assertThat(new ScaleSets(new GitHub("app", endpoint, app, meters), ACME).find(null, "builders"))
        .isPresent();
  }

  @Test
  void theChainKeepsToTheRateLimit() {
    standIn.calls().fail(CREATE_REGISTRATION_TOKEN, 1, new Fault.RetryAfter(ofMinutes(5)));
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> sets.find(null, "builders"))
          .isInstanceOf(RateLimitedException.class);
    }
    assertThat(standIn.calls().toRestApi()).isOne();
  }

  @Test
  void aWrongWebAddressIsNamed() {
    var other = new GitHub("other", URI.create(standIn.url() + "/x"), endpoint, token, meters);
    assertThatThrownBy(() -> new ScaleSets(other, ACME).find(null, "builders"))
        .hasMessageContainingAll("/x/acme", "Check the fleet's url");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "{\"url\":\"\",\"token\":\"s3cret\"}",
        "{\"url\":\"http://127.0.0.1:1\",\"token\":\"s3cret\\n\"}"
      })
  void aGrantThatCannotBeUsedIsAnError(String body) {
    standIn.calls().fail(CREATE_ADMIN_TOKEN, 1, new Fault.Answer(200, body));
    assertThatThrownBy(() -> sets.find(null, "builders"))
        .hasMessageContaining("not the JSON that GitHub sends")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void noTokenGoesInTheClearIfTheFleetsDoesNot() {
    Endpoint secure = Endpoint.of(URI.create("https://github.test/api/v3"));
    assertThat(ServiceAccess.admission(secure, "http://queue.test/q", "t")).isNull();
    assertThat(ServiceAccess.admission(secure, "https://queue.test/q?sig=s", "t"))
        .hasToString("https://queue.test");
  }
}
