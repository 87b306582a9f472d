package io.runnel.github;

import static io.runnel.sandbox.github.Call.CREATE_RUNNER;
import static io.runnel.sandbox.github.Call.CREATE_TOKEN;
import static io.runnel.sandbox.github.Call.GET_APP;
import static io.runnel.sandbox.github.Call.GET_INSTALLATION;
import static io.runnel.sandbox.github.Call.LIST_GROUPS;
import static io.runnel.sandbox.github.Call.LIST_RUNNERS;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.github.Runners.Registered;
import io.runnel.github.Runners.Removal;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Scope;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GitHubTest {
  private static final Scope ACME = new Scope(Scope.Kind.ORGANIZATION, "acme");
  private static final List<String> LABELS = List.of("self-hosted");

  @AutoClose private final StandInGitHub standIn = StandInGitHub.start();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final SkippingClock clock = new SkippingClock();
  private final GitHub github =
      client(new Credentials.Token(() -> standIn.credentials().token() + "\n"));
  private final Runners runners = github.runners(ACME);

  @ParameterizedTest
  @CsvSource({"REPOSITORY,acme/app", "ORGANIZATION,acme", "ENTERPRISE,acme-inc"})
  void aRunnerIsRegisteredFoundAndRemovedAtEachScope(Scope.Kind kind, String name) {
    Runners scoped = github.runners(new Scope(kind, name));
    var runner = (Registered) scoped.generateJitConfig("r 1&", scoped.groupId(null), LABELS);

    assertThat(standIn.secrets()).contains(runner.encodedJitConfig());
    assertThat(runner.toString()).doesNotContain(runner.encodedJitConfig());
    assertThat(scoped.find("r 1&", Priority.START))
        .isPresent()
        .isEqualTo(scoped.get(runner.id(), Priority.START));
    assertThat(scoped.delete(runner.id(), Priority.CLEANUP)).isEqualTo(Removal.REMOVED);
    assertThat(scoped.delete(runner.id(), Priority.CLEANUP)).isEqualTo(Removal.NOT_FOUND);
    assertThat(scoped.get(runner.id(), Priority.START)).isEmpty();
  }

  @Test
  void aBusyRunnerStays() {
    long id = standIn.runners().register("orgs/acme", "r1", "self-hosted").id();
    standIn.runners().connect(id);
    standIn.jobs().queue(JobSpec.of("acme/app", "self-hosted"));

    assertThat(runners.delete(id, Priority.CLEANUP)).isEqualTo(Removal.BUSY);
    assertThat(runners.get(id, Priority.START).orElseThrow())
        .matches(runner -> runner.busy() && runner.isOnline());
  }

  @Test
  void aLostReplyLeadsToANameClash() {
    standIn.calls().fail(CREATE_RUNNER, 1, new Fault.LostReply());
    assertThat(
            catchThrowableOfType(
                    GitHubException.class, () -> runners.generateJitConfig("r1", 1, LABELS))
                .isTemporary())
        .isTrue();
    assertThat(runners.generateJitConfig("r1", 1, LABELS)).isEqualTo(new Runners.NameTaken());
  }

  @Test
  void runnersAreListedPageByPage() {
    IntStream.range(0, 150).forEach(n -> standIn.runners().register("orgs/acme", "r" + n, "x"));
    assertThat(List.of(runners.list(1, Priority.CLEANUP), runners.list(2, Priority.CLEANUP)))
        .extracting(page -> page.runners().size(), Runners.Page::totalCount, Runners.Page::hasNext)
        .containsExactly(tuple(100, 150, true), tuple(50, 150, false));
  }

  @Test
  void aGroupIsFoundOnAnyPageAndUnchangedPagesCostNoQuota() {
    long last =
        IntStream.range(0, 120)
            .mapToLong(n -> standIn.accounts().putGroup("orgs/acme", "group-" + n))
            .max()
            .orElseThrow();
    assertThat(runners.groupId("GROUP-119")).isEqualTo(last);
    assertThat(runners.groupId("GROUP-119")).isEqualTo(last);
    assertThat(standIn.calls().count(LIST_GROUPS, 304)).isEqualTo(2);
    assertThatThrownBy(() -> runners.groupId("gpu"))
        .hasMessageContaining("no runner group \"gpu\"")
        .hasMessageContaining("Default");
  }

  @Test
  void aFullPageThatGainsASuccessorIsNotTakenForTheLast() {
    IntStream.range(0, 100).forEach(n -> standIn.addHook("orgs/acme"));
    assertThat(github.hooks(ACME, Priority.PULL)).hasSize(100);
    standIn.addHook("orgs/acme");
    assertThat(github.hooks(ACME, Priority.PULL)).hasSize(101);
  }

  @Test
  void asQuotaRunsOutStartingRunnersIsLastToWait() {
    standIn.limits().primary(20, ofHours(1));
    runners.generateJitConfig("r1", 1, LABELS);
    List<Long> left = new ArrayList<>();
    for (Priority priority :
        List.of(
            Priority.CLEANUP, Priority.REPAIR, Priority.PROGRESS, Priority.PULL, Priority.START)) {
      var limited =
          catchThrowableOfType(
              RateLimitedException.class,
              () -> IntStream.range(0, 30).forEach(n -> runners.list(1, priority)));
      assertThat(limited.retryAt()).isEqualTo(github.quotas().get(0).resetsAt());
      left.add(github.quotas().get(0).remaining());
    }
    assertThat(left).containsExactly(8L, 5L, 3L, 2L, 0L);
    assertThat(standIn.calls().answeredWith(403)).isZero();
    assertThat(meters.get("runnel_github_calls").tag("outcome", "200").counter().count())
        .isEqualTo(19);
    assertThat(meters.get("runnel_github_quota_limit").gauge().value()).isEqualTo(20);
  }

  @Test
  void anEmptyBucketStopsOnlyTheCallsThatGitHubCountsInIt() {
    standIn.limits().bucket("actions_runner_registration", 1, CREATE_RUNNER);
    runners.generateJitConfig("r1", 1, LABELS);

    assertThat(runners.list(1, Priority.CLEANUP).runners()).hasSize(1);
    assertThatThrownBy(() -> runners.generateJitConfig("r2", 1, LABELS))
        .isInstanceOf(RateLimitedException.class)
        .hasMessageContaining("actions_runner_registration");
    assertThat(standIn.calls().count(CREATE_RUNNER)).isOne();
  }

  @Test
  void soDoesARefusalForABucketThatAnotherProcessEmptied() {
    standIn.limits().bucket("actions_runner_registration", 0, CREATE_RUNNER);
    assertThatThrownBy(() -> runners.generateJitConfig("r1", 1, LABELS))
        .isInstanceOf(RateLimitedException.class);

    assertThat(runners.list(1, Priority.CLEANUP).runners()).isEmpty();
  }

  @Test
  void aFullBucketDoesNotHideThatAnotherRunsLow() {
    standIn.limits().primary(10, ofHours(1));
    standIn.limits().bucket("actions_runner_registration", 10_000, CREATE_RUNNER);
    IntStream.range(0, 6).forEach(n -> runners.list(1, Priority.CLEANUP));
    runners.generateJitConfig("r1", 1, LABELS);

    assertThatThrownBy(() -> runners.list(1, Priority.CLEANUP))
        .isInstanceOf(RateLimitedException.class);
    assertThat(meters.get("runnel_github_quota_remaining").gauges())
        .extracting(gauge -> gauge.getId().getTag("credential"), gauge -> gauge.value())
        .containsExactlyInAnyOrder(
            tuple("token", 4.0), tuple("token/actions_runner_registration", 9_999.0));
  }

  @Test
  void aClientIdThatAnEnterpriseServerRefusesIsNamedAsTheLikelyCause() {
    standIn.calls().failAll(new Fault.Status(401), GET_APP, GET_INSTALLATION);
    GitHub app =
        client(new Credentials.App("Iv23liExample", standIn.credentials()::appPrivateKey, null));

    assertThatThrownBy(app::checkCredentials).hasMessageContaining("3.18");
    assertThatThrownBy(() -> app.runners(ACME).groupId(null)).hasMessageContaining("3.18");
    assertThatThrownBy(
            client(new Credentials.App("12", standIn.credentials()::appPrivateKey, null))
                ::checkCredentials)
        .hasMessageNotContaining("3.18");
  }

  @Test
  void aCredentialThatStartsNoRunnersIsAllForPulling() {
    standIn.limits().primary(20, ofHours(1));

    assertThat(leftAfterPulling()).isZero();
  }

  @Test
  void aShareIsKeptForAnotherProcessThatMayStartRunners() {
    standIn.limits().primary(20, ofHours(1));
    Runners elsewhere = client(new Credentials.Token(standIn.credentials()::token)).runners(ACME);
    IntStream.range(0, 3).forEach(n -> elsewhere.generateJitConfig("r" + n, 1, LABELS));

    assertThat(leftAfterPulling()).isEqualTo(2);
  }

  @Test
  void pullingAnAppsHookLeavesQuotaToRenewItsTokens() {
    standIn.limits().primary(20, ofHours(1));
    standIn.addHook("app");
    GitHub app = asApp(standIn.credentials().appPrivateKey());
    app.runners(ACME).list(1, Priority.START);
    assertThatThrownBy(
            () -> IntStream.range(0, 30).forEach(n -> app.deliveries(Hook.APP).list("per_page=1")))
        .isInstanceOf(RateLimitedException.class);

    standIn.credentials().revokeInstallationTokens();

    assertThat(app.runners(ACME).list(1, Priority.START).runners()).isEmpty();
  }

  @Test
  void retryAfterStopsEveryCallUntilThen() {
    standIn.calls().fail(CREATE_RUNNER, 1, new Fault.RetryAfter(ofSeconds(90)));
    var limited =
        catchThrowableOfType(
            RateLimitedException.class, () -> runners.generateJitConfig("r1", 1, LABELS));

    assertThat(limited.retryAt())
        .isBetween(Instant.now().plusSeconds(70), Instant.now().plusSeconds(91));
    assertThatThrownBy(() -> runners.list(1, Priority.START))
        .isInstanceOf(RateLimitedException.class);
    assertThat(standIn.calls().count(LIST_RUNNERS)).isZero();
  }

  @Test
  void aLimitThatNamesNoTimeIsWaitedOutEverLonger() {
    standIn.calls().failAll(new Fault.Status(429));
    for (int minutes : List.of(1, 2, 4)) {
      var limited =
          catchThrowableOfType(RateLimitedException.class, () -> runners.list(1, Priority.START));
      assertThat(Duration.between(clock.instant(), limited.retryAt()))
          .isBetween(ofMinutes(minutes).minusSeconds(20), ofMinutes(minutes));
      clock.skip(ofMinutes(minutes));
    }
    standIn.calls().heal();
    assertThat(runners.list(1, Priority.START).runners()).isEmpty();
  }

  @Test
  void writesToGitHubsOwnHostsKeepBelowTheSecondaryLimit() {
    Budget budget = new Budget("token", true, clock);
    Call write = Call.of("generate_jit_config", "POST", ACME, "", null, Priority.START);
    for (int n = 0; n < 180; n++) {
      budget.admit(write);
      budget.release();
    }
    assertThatThrownBy(() -> budget.admit(write)).hasMessageContaining("180 calls a minute");
    clock.skip(ofMinutes(1));
    budget.admit(write);
  }

  @Test
  void aRotatedTokenCountsAtOnce() {
    github.checkCredentials();
    standIn.credentials().rotateToken();
    github.checkCredentials();
    assertThat(standIn.calls().answeredWith(200)).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ghp_wrong", "ghp_wrong\nsecond line", ""})
  void aBadTokenIsExplainedAndNeverQuoted(String token) {
    var failure =
        catchThrowableOfType(
            GitHubException.class, client(new Credentials.Token(() -> token))::checkCredentials);
    assertThat(failure.status()).isEqualTo(401);
    assertThat(failure)
        .hasMessageContaining("token")
        .hasMessageNotContaining("ghp_wrong")
        .hasNoCause();
  }

  @Test
  void anOwnersCredentialsBeatTheFleetsOwnAndHaveTheirOwnBudget() {
    var labs =
        new Credentials.ByOwner.Entry(
            List.of("Labs", "enterprises/inc"),
            new Credentials.Token(standIn.credentials()::token));
    GitHub several =
        client(new Credentials.ByOwner(List.of(labs), new Credentials.Token(() -> "wrong")));

    several.runners(new Scope(Scope.Kind.REPOSITORY, "labs/app")).list(1, Priority.START);
    several.runners(new Scope(Scope.Kind.ENTERPRISE, "Inc")).list(1, Priority.START);

    assertThat(several.quotas()).extracting(Quota::name).containsExactly("token of Labs");
    assertThatThrownBy(
            () ->
                several.runners(new Scope(Scope.Kind.ORGANIZATION, "inc")).list(1, Priority.START))
        .hasMessageContaining("Bad credentials");
  }

  @Test
  void anOwnerWithNoCredentialsOrWrongOnesIsNamed() {
    var labs = new Credentials.ByOwner.Entry(List.of("labs"), new Credentials.Token(() -> "wrong"));
    GitHub several = client(new Credentials.ByOwner(List.of(labs), null));

    assertThatThrownBy(() -> several.runners(ACME).list(1, Priority.START))
        .hasMessageContaining("no credentials for acme");
    assertThatThrownBy(several::checkCredentials)
        .hasMessageContaining("token of labs")
        .hasMessageNotContaining("wrong");
  }

  @Test
  void anAppHasOneTokenAndOneBudgetForEachOwner() {
    GitHub app = asApp(standIn.credentials().appPrivateKey());
    app.runners(ACME).list(1, Priority.START);
    app.runners(new Scope(Scope.Kind.REPOSITORY, "Acme/app")).list(1, Priority.START);
    app.runners(new Scope(Scope.Kind.ORGANIZATION, "other")).list(1, Priority.START);

    assertThat(standIn.calls().counts())
        .containsEntry(GET_INSTALLATION, 2L)
        .containsEntry(CREATE_TOKEN, 2L);
    assertThat(app.quotas())
        .filteredOn(quota -> quota.credential().startsWith("installation"))
        .hasSize(2);
  }

  @Test
  void anAppsTokenIsRenewedBeforeItExpiresAndWhenItIsRevoked() {
    Runners asApp = asApp(standIn.credentials().appPrivateKey()).runners(ACME);
    standIn.credentials().issueTokensLasting(ofMinutes(4));
    asApp.list(1, Priority.START);
    standIn.credentials().issueTokensLasting(ofHours(1));
    asApp.list(1, Priority.START);
    assertThat(standIn.calls().count(CREATE_TOKEN)).isEqualTo(2);

    standIn.credentials().revokeInstallationTokens();
    assertThat(asApp.list(1, Priority.START).runners()).isEmpty();
    assertThat(standIn.calls().count(CREATE_TOKEN)).isEqualTo(3);
  }

  @Test
  void aTokenThatCannotBeRenewedServesUntilItExpires() {
    Runners asApp = asApp(standIn.credentials().appPrivateKey()).runners(ACME);
    standIn.credentials().issueTokensLasting(ofMinutes(4));
    asApp.list(1, Priority.START);
    standIn.calls().failAll(new Fault.Status(500), CREATE_TOKEN);

    assertThat(asApp.list(1, Priority.START).runners()).isEmpty();
    assertThat(standIn.calls().count(CREATE_TOKEN, 500)).isOne();
  }

  @Test
  void aKeyAsGitHubHandsItOutWorksToo() {
    byte[] pkcs8 = AppJwt.readKey(standIn.credentials().appPrivateKey()).getEncoded();
    String pkcs1 =
        Base64.getMimeEncoder().encodeToString(Arrays.copyOfRange(pkcs8, 26, pkcs8.length));
    asApp("-----BEGIN RSA PRIVATE KEY-----\r\n" + pkcs1 + "\r\n-----END RSA PRIVATE KEY-----")
        .checkCredentials();
    assertThat(standIn.calls().answeredWith(200)).isOne();
    assertThatThrownBy(asApp("not a key")::checkCredentials).hasMessageContaining("RSA key in PEM");
  }

  @Test
  void anAppThatGitHubDoesNotFindIsNotAccepted() {
    standIn.calls().failAll(new Fault.Status(404), GET_APP);
    assertThatThrownBy(asApp(standIn.credentials().appPrivateKey())::checkCredentials)
        .hasMessageContaining("404");
  }

  @Test
  void anInstallationThatIsGoneIsNotTakenForAMissingRun() {
    standIn.calls().failAll(new Fault.Status(404), CREATE_TOKEN);

    assertThatThrownBy(
            () ->
                asApp(standIn.credentials().appPrivateKey())
                    .runs("acme/app")
                    .get(1, Priority.REPAIR))
        .hasMessageContaining("has no installation");
  }

  @Test
  void anAppThatIsNotInstalledIsNotTakenForAMissingRunner() {
    standIn.calls().failAll(new Fault.Status(404), GET_INSTALLATION);
    assertThatThrownBy(
            () -> asApp(standIn.credentials().appPrivateKey()).runners(ACME).get(1, Priority.START))
        .hasMessageContaining("is not installed on organization acme");
  }

  @ParameterizedTest
  @CsvSource({
    "https://github.com/,https://api.github.com",
    "https://acme.ghe.com,https://api.acme.ghe.com",
    "https://git.example.com:8443,https://git.example.com:8443/api/v3"
  })
  void theApiIsFoundFromTheWebAddress(URI web, URI api) {
    assertThat(Endpoint.apiUrlOf(web)).isEqualTo(api);
  }

  private long leftAfterPulling() {
    assertThatThrownBy(() -> IntStream.range(0, 30).forEach(n -> runners.list(1, Priority.PULL)))
        .isInstanceOf(RateLimitedException.class);
    return github.quotas().get(0).remaining();
  }

  private GitHub asApp(String key) {
    return client(new Credentials.App(standIn.credentials().appId(), () -> key, null));
  }

  private GitHub client(Credentials credentials) {
    return new GitHub(
        "cloud",
        Endpoint.of(Endpoint.apiUrlOf(URI.create(standIn.url()))),
        credentials,
        meters,
        clock);
  }
}
