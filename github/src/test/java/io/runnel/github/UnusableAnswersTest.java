package io.runnel.github;

import static io.runnel.github.Priority.START;
import static io.runnel.sandbox.github.Call.CREATE_RUNNER;
import static io.runnel.sandbox.github.Call.CREATE_TOKEN;
import static io.runnel.sandbox.github.Call.DELETE_RUNNER;
import static io.runnel.sandbox.github.Call.GET_APP;
import static io.runnel.sandbox.github.Call.GET_DELIVERY;
import static io.runnel.sandbox.github.Call.GET_HOOK;
import static io.runnel.sandbox.github.Call.GET_INSTALLATION;
import static io.runnel.sandbox.github.Call.GET_JOB;
import static io.runnel.sandbox.github.Call.GET_RATE_LIMIT;
import static io.runnel.sandbox.github.Call.GET_RUN;
import static io.runnel.sandbox.github.Call.GET_RUNNER;
import static io.runnel.sandbox.github.Call.LIST_DELIVERIES;
import static io.runnel.sandbox.github.Call.LIST_GROUPS;
import static io.runnel.sandbox.github.Call.LIST_GROUP_REPOSITORIES;
import static io.runnel.sandbox.github.Call.LIST_HOOKS;
import static io.runnel.sandbox.github.Call.LIST_JOBS;
import static io.runnel.sandbox.github.Call.LIST_RUNNERS;
import static io.runnel.sandbox.github.Call.LIST_RUNS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Scope;
import io.runnel.schemas.event.JobUpdate.Source;
import java.net.URI;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** An answer that says nothing is a failure to try again, and never an empty result. */
class UnusableAnswersTest {
  private static final Scope ACME = new Scope(Scope.Kind.ORGANIZATION, "acme");
  private static final String PAGE = "<html>Sign in to the proxy</html>";

  @AutoClose private static final StandInGitHub STAND_IN = StandInGitHub.start();

  static Stream<Call> calls() {
    return Stream.of(
        CREATE_RUNNER,
        LIST_RUNNERS,
        GET_RUNNER,
        LIST_GROUPS,
        LIST_GROUP_REPOSITORIES,
        LIST_HOOKS,
        GET_HOOK,
        LIST_DELIVERIES,
        GET_DELIVERY,
        LIST_RUNS,
        GET_RUN,
        LIST_JOBS,
        GET_JOB,
        GET_APP,
        GET_INSTALLATION,
        CREATE_TOKEN,
        GET_RATE_LIMIT);
  }

  @ParameterizedTest
  @MethodSource("calls")
  void aSuccessThatIsNotGitHubs(Call call) {
    for (String body :
        List.of(PAGE, "", "null", "{\"id\":1,", "{}", "{\"message\":\"ok\"}", "[{}]", "[null]")) {
      assertDoubt(call, 200, body);
    }
  }

  @ParameterizedTest
  @MethodSource("calls")
  void aNotFoundThatIsNotGitHubs(Call call) {
    assertDoubt(call, 404, PAGE);
  }

  @Test
  void aRunnerIsNotGoneBecauseAProxySaysNotFound() {
    assertDoubt(DELETE_RUNNER, 404, "");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "LIST_RUNNERS|{'total_count':1,'runners':[{'id':1}]}",
        "LIST_GROUPS|{'total_count':0,'runner_groups':[]}",
        "LIST_GROUPS|{'total_count':1,'runner_groups':[{'id':1,'name':'Default'}]}",
        "LIST_GROUP_REPOSITORIES|{'total_count':2,'repositories':[]}",
        "LIST_RUNS|{'total_count':1,'workflow_runs':[{'status':'completed'}]}",
        "LIST_JOBS|{'total_count':2,'jobs':[]}",
        "LIST_JOBS|{'total_count':1,'jobs':[{'id':7,'status':'queued'}]}",
        "LIST_JOBS|{'total_count':1,'jobs':[{'id':7,'labels':[]}]}"
      })
  void aListWithPartsMissing(Call call, String body) {
    assertDoubt(call, 200, body.replace('\'', '"'));
  }

  @Test
  void aFullPageThatLostItsLinkToTheNext() {
    String page = String.join(",", Collections.nCopies(100, "{\"full_name\":\"acme/app\"}"));
    assertDoubt(
        LIST_GROUP_REPOSITORIES, 200, "{\"total_count\":150,\"repositories\":[" + page + "]}");
  }

  private static void assertDoubt(Call call, int status, String body) {
    STAND_IN.calls().heal();
    STAND_IN.calls().failAll(new Fault.Answer(status, body), call);
    assertThatThrownBy(() -> make(call), "%s answered with %s", call, body)
        .as(body)
        .isInstanceOfSatisfying(
            GitHubException.class, failure -> assertThat(failure.status()).as(body).isEqualTo(502));
  }

  private static void make(Call call) {
    GitHub github =
        new GitHub(
            "cloud",
            Endpoint.of(URI.create(STAND_IN.url())),
            List.of(GET_APP, GET_INSTALLATION, CREATE_TOKEN).contains(call)
                ? new Credentials.App(
                    STAND_IN.credentials().appId(), STAND_IN.credentials()::appPrivateKey, null)
                : new Credentials.Token(STAND_IN.credentials()::token),
            new SimpleMeterRegistry());
    Runners runners = github.runners(ACME);
    Runs runs = github.runs("acme/app");
    Deliveries log = github.deliveries(Hook.ofOrganization("acme", 1));
    STAND_IN.accounts().putGroup("orgs/acme", "builders", "acme/app");
    switch (call) {
      case CREATE_RUNNER -> runners.generateJitConfig("r1", 1, List.of("linux"));
      case LIST_RUNNERS, GET_INSTALLATION, CREATE_TOKEN -> runners.list(1, START);
      case GET_RUNNER -> runners.get(1, START);
      case DELETE_RUNNER -> runners.delete(1, START);
      case LIST_GROUPS, LIST_GROUP_REPOSITORIES -> github.groups().of("acme", START);
      case LIST_HOOKS -> github.hooks(ACME, START);
      case GET_HOOK -> log.settings();
      case LIST_DELIVERIES -> log.list(null);
      case GET_DELIVERY ->
          log.fetch(new Deliveries.Attempt(1, "guid", Instant.EPOCH, 0, null, "ping", null));
      case LIST_RUNS -> runs.unfinished(START);
      case GET_RUN -> runs.get(1, START);
      case LIST_JOBS -> runs.jobs(new Runs.Run(1, 1, true, "acme/app", false), Source.CHECK, START);
      case GET_JOB -> runs.runOf(1, START);
      default -> github.checkCredentials();
    }
  }
}
