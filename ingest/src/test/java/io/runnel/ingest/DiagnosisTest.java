package io.runnel.ingest;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.github.Credentials;
import io.runnel.github.GitHub;
import io.runnel.github.Hook;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fault;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Finding.Level;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import java.util.List;
import org.junit.jupiter.api.Test;

class DiagnosisTest extends AgainstStandIn {
  private final io.runnel.sandbox.github.Hook hook = standIn.addHook("orgs/acme");
  private final Hook named = Hook.ofOrganization("acme", hook.id());

  @Test
  void aSoundFleetHasNothingToFix() {
    assertThat(diagnose(github, named))
        .hasSizeGreaterThanOrEqualTo(5)
        .extracting(Finding::level)
        .containsOnly(Level.OK);
  }

  @Test
  void soHasAnAppWithItsOwnHook() {
    standIn.addHook("app");
    GitHub app =
        client(
            new Credentials.App(
                standIn.credentials().appId(), standIn.credentials()::appPrivateKey, null));
    assertThat(diagnose(app, Hook.APP)).extracting(Finding::level).containsOnly(Level.OK);
  }

  @Test
  void credentialsThatAreMissingOrWrong() {
    assertProblem(diagnose(null), Level.WARNING, "There are none", "token or an app");
    assertProblem(
        diagnose(client(new Credentials.Token(() -> "wrong")), named),
        Level.FAULT,
        "Bad credentials",
        "token or app");
  }

  @Test
  void aHookThatIsMissingSendsOtherEventsOrIsOff() {
    assertProblem(
        diagnose(github, Hook.ofOrganization("acme", 99)), Level.FAULT, "404", "hook's id");
    hook.subscribeTo("push");
    assertProblem(
        diagnose(github, named), Level.FAULT, "does not send workflow_job", "Workflow jobs");
    hook.active(false);
    assertProblem(diagnose(github, named), Level.FAULT, "not active", "Active");
  }

  @Test
  void aHookWithAnotherSecret() {
    try (WebhookServer server = listen("secret")) {
      hook.deliverTo(urlOf(server), "another");
      queue();
      settle(hook);
      assertProblem(diagnose(github, named), Level.WARNING, "failed with 401", "same secret");
    }
  }

  @Test
  void aFleetThatCannotRecoverIsToldWhichHookToPull() {
    assertProblem(
        diagnose(github),
        Level.WARNING,
        "never retries",
        "pull: {hooks: [{organization: acme, id: " + hook.id() + "}]}");
  }

  @Test
  void aMissingPermission() {
    standIn.calls().failAll(new Fault.Status(403), Call.LIST_RUNNERS);
    assertProblem(diagnose(github, named), Level.WARNING, "403", "Self-hosted runners: write");
  }

  @Test
  void aGroupThatOnlySomeWorkflowsMayUse() {
    restrictTheGroupDeploy();

    assertProblem(
        diagnose(github, named),
        Level.WARNING,
        "acme/app/.github/workflows/deploy.yml@main",
        "a label");
  }

  @Test
  void suchAGroupMattersOnlyToThePoolsInIt() {
    restrictTheGroupDeploy();
    var pull = new FleetSources.Pull(ofSeconds(5), List.of(named));
    var fleet = new FleetSources("cloud", List.of(), github, pull, null);

    assertThat(Diagnosis.ofPools(fleet, List.of(poolIn(null))))
        .extracting(Finding::level)
        .containsOnly(Level.OK);
    assertProblem(
        Diagnosis.ofPools(fleet, List.of(poolIn("Deploy"))),
        Level.WARNING,
        "deploy.yml",
        "a label");
  }

  @Test
  void anEmptyBucketIsNamed() {
    standIn.limits().bucket("runners", 1, Call.LIST_RUNNERS);

    assertProblem(diagnose(github, named), Level.FAULT, "0 of 1 calls", "nothing else uses");
  }

  private static PoolSpec poolIn(String group) {
    return new PoolSpec(
        "template",
        new Scope(Scope.Kind.ORGANIZATION, "acme"),
        group,
        List.of(),
        List.of("linux"),
        new PoolSpec.Runners(true, "r-", ".+"),
        new PoolSpec.Limits(0, 1, 0, null),
        List.of(),
        0,
        1,
        ofSeconds(0),
        null,
        false,
        0);
  }

  private void restrictTheGroupDeploy() {
    String groups =
        """
        {"total_count": 2, "runner_groups": [
          {"id": 1, "name": "Default", "default": true, "visibility": "all"},
          {"id": 2, "name": "deploy", "visibility": "all", "restricted_to_workflows": true,
           "selected_workflows": ["acme/app/.github/workflows/deploy.yml@main"]}]}
        """;
    standIn.calls().failAll(new Fault.Answer(200, groups), Call.LIST_GROUPS);
  }

  @Test
  void quotaTooLowForRepair() {
    standIn.limits().primary(5, ofHours(1));

    assertProblem(diagnose(github, named), Level.WARNING, "Repair and clean-up wait", "intervals");
  }

  @Test
  void quotaThatRunsLow() {
    standIn.limits().primary(6, ofHours(1));
    assertProblem(diagnose(github, named), Level.WARNING, "2 of 6 calls", "intervals");
  }

  private static void assertProblem(
      List<Finding> findings, Level level, String message, String fix) {
    assertThat(findings)
        .filteredOn(finding -> finding.level() != Level.OK)
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.level()).isEqualTo(level);
              assertThat(finding.message()).contains(message);
              assertThat(finding.fix()).contains(fix);
            });
  }

  private static List<Finding> diagnose(GitHub client, Hook... hooks) {
    var pull = hooks.length == 0 ? null : new FleetSources.Pull(ofSeconds(5), List.of(hooks));
    return Diagnosis.of(
        new FleetSources("cloud", List.of(() -> "secret"), client, pull, null),
        List.of(new Scope(Scope.Kind.ORGANIZATION, "acme")));
  }
}
