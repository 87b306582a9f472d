package io.runnel.github.scalesets;

import static io.runnel.sandbox.github.Call.CREATE_SET;
import static io.runnel.sandbox.github.Call.CREATE_SET_RUNNER;
import static io.runnel.sandbox.github.Call.DELETE_SET_RUNNER;
import static io.runnel.sandbox.github.Call.FIND_SETS;
import static io.runnel.sandbox.github.Call.FIND_SET_RUNNERS;
import static io.runnel.sandbox.github.Call.GET_SET_RUNNER;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.github.RateLimitedException;
import io.runnel.github.Runners.NameTaken;
import io.runnel.github.Runners.Registered;
import io.runnel.github.Runners.Registration;
import io.runnel.github.Runners.Removal;
import io.runnel.github.ScaleSetException.Problem;
import io.runnel.sandbox.github.Fault;
import io.runnel.schemas.Scope;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScaleSetsTest extends AgainstStandIn {
  @ParameterizedTest
  @CsvSource({"REPOSITORY,acme/app", "ORGANIZATION,acme", "ENTERPRISE,acme-inc"})
  void aSetRunsAJobAtEachScope(Scope.Kind kind, String name) {
    standIn.accounts().addEnterprise("acme-inc", "acme");
    var scoped = new ScaleSets(github, new Scope(kind, name));
    long id = scoped.obtain(null, "builders", List.of()).join().id();
    long job = standIn.jobs().queue(JOB);
    scoped.openSession(id, "me").join().poll(0, 1, Session.POLL_DEADLINE).join();
    SetRunners runners = scoped.runners(id);
    var runner = (Registered) runners.generateJitConfig("r 1&");
    standIn.runners().connect(runner.encodedJitConfig(), "pod");

    var busy = new Registration(runner.id(), "r 1&", "online", true);
    assertThat(runners.find("r 1&")).contains(busy);
    assertThat(scoped.removeRunner(runner.id())).isEqualTo(Removal.BUSY);
    standIn.jobs().finish(job);
    assertThat(runners.find("r 1&")).isEmpty();
    assertThat(calls.toRestApi()).isEqualTo(2);
  }

  @Test
  void aSetIsFoundByItsGroupAndName() {
    long group = standIn.accounts().putGroup("orgs/acme", "large & fast");
    ScaleSet plain = sets.obtain(null, "builders", List.of("linux", "Builders")).join();
    ScaleSet large = sets.obtain("Large & Fast", "builders", List.of()).join();

    assertThat(plain)
        .isEqualTo(new ScaleSet(1, "builders", 1, List.of("builders", "linux"), plain.createdOn()));
    assertThat(large)
        .isEqualTo(new ScaleSet(2, "builders", group, List.of("builders"), large.createdOn()));
    assertThat(sets.obtain("default", "BUILDERS", List.of("gpu")).join()).isEqualTo(plain);
    assertThat(plain.hasLabels(List.of("LINUX"))).isTrue();
    assertThat(plain.hasLabels(List.of())).isFalse();
    assertThat(failureOf(() -> sets.find("small", "builders")))
        .hasMessage(
            "The organization acme has no runner group \"small\". Create it, or name another.");
  }

  @Test
  void labelsThatEnterpriseServerDropsAreNoticed() {
    habits.dropExtraLabels(true);
    List<String> wanted = List.of("linux");
    assertThat(sets.obtain(null, "builders", wanted).join().hasLabels(wanted)).isFalse();
  }

  @Test
  void aSetThatAnotherMadeFirstIsTaken() {
    calls.fail(
        CREATE_SET,
        1,
        new Fault.Race(() -> standIn.scaleSets().create("orgs/acme", "builders", "x")));
    assertThat(sets.obtain(null, "builders", List.of()).join().labels()).contains("x");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"200|{}", "200|<html>", "200|{\"count\":1,\"value\":[]}", "204|''", "404|<html>"})
  void anUnusableAnswerIsNotTakenForAbsence(int status, String body) {
    calls.failAll(
        new Fault.Answer(status, body),
        FIND_SETS,
        FIND_SET_RUNNERS,
        GET_SET_RUNNER,
        CREATE_SET_RUNNER);
    SetRunners runners = sets.runners(1);

    assertThat(
            List.of(
                failureOf(() -> sets.find(null, "builders")),
                failureOf(runners::list),
                failureOf(() -> runners.find("r")),
                failureOf(() -> runners.generateJitConfig("r1"))))
        .allMatch(failure -> failure.isTemporary() && failure.getMessage().contains("proxy"));
    assertThat(standIn.scaleSets().all()).isEmpty();
  }

  @Test
  void aRunnerCountsAsGoneOnlyOnTheServicesWord() {
    SetRunners runners = sets.runners(sets.obtain(null, "builders", List.of()).join().id());
    long id = ((Registered) runners.generateJitConfig("r1")).id();
    calls.fail(DELETE_SET_RUNNER, 1, new Fault.Answer(404, "Not Found"));
    calls.fail(DELETE_SET_RUNNER, 2, new Fault.Answer(200, "<html>"));
    calls.fail(
        DELETE_SET_RUNNER,
        4,
        new Fault.Answer(404, "{\"TypeName\":\"A.AgentNotFoundException, A\"}"));

    failureOf(() -> sets.removeRunner(id));
    failureOf(() -> sets.removeRunner(id));
    assertThat(sets.removeRunner(id)).isEqualTo(Removal.REMOVED);
    assertThat(sets.removeRunner(id)).isEqualTo(Removal.NOT_FOUND);
    assertThat(standIn.runners().all()).isEmpty();
  }

  @Test
  void aLostReplyLeadsToANameClashAndOnlyTheSetsOwnRunnersAreFound() {
    SetRunners runners = sets.runners(sets.obtain(null, "builders", List.of()).join().id());
    standIn.runners().register("orgs/acme", "classic", "linux");
    calls.fail(CREATE_SET_RUNNER, 1, new Fault.LostReply());

    assertThat(failureOf(() -> runners.generateJitConfig("r1")).isTemporary()).isTrue();
    assertThat(runners.generateJitConfig("r1")).isEqualTo(new NameTaken());
    assertThat(runners.generateJitConfig("classic")).isEqualTo(new NameTaken());
    assertThat(runners.find("classic")).isEmpty();
    sets.runners(sets.obtain(null, "testers", List.of()).join().id()).generateJitConfig("r2");
    assertThat(runners.list()).containsExactly(runners.find("r1").orElseThrow());
    assertThat(sets.runnersOfAllSets()).extracting("name").containsExactlyInAnyOrder("r1", "r2");
  }

  @Test
  void aRunnerOfADeletedSetSaysSo() {
    assertThat(failureOf(() -> sets.runners(9).generateJitConfig("r1")))
        .hasFieldOrPropertyWithValue("problem", Problem.SET_MISSING)
        .hasMessageContainingAll("scale set 9 of the organization acme", "made again");
  }

  @Test
  void theServiceSaysHowLongToPause() {
    calls.fail(FIND_SETS, 1, new Fault.RetryAfter(ofMinutes(30)));
    assertThat(((RateLimitedException) failureOf(() -> sets.find(null, "builders"))).retryAt())
        .isAfter(Instant.now().plus(ofMinutes(20)));
  }

  @Test
  void anErrorPageThatQuotesTheTokenIsShownWithoutIt() {
    var acme = new Scope(Scope.Kind.ORGANIZATION, "acme");
    String token = github.serviceAccess().admin(acme).join().token();
    calls.fail(FIND_SETS, 1, new Fault.Answer(500, "Bad header\nBearer " + token));

    assertThat(failureOf(() -> sets.find(null, "builders")))
        .hasMessageContaining("500 (Bad header?Bearer ***)");
  }
}
