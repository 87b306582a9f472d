package io.runnel.github.scalesets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.github.Credentials;
import io.runnel.github.Endpoint;
import io.runnel.github.GitHub;
import io.runnel.github.GitHubException;
import io.runnel.sandbox.github.Calls;
import io.runnel.sandbox.github.Habits;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Scope;
import java.net.URI;
import java.util.concurrent.CompletionException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class AgainstStandIn {
  static final JobSpec JOB = JobSpec.of("acme/app", "builders");

  @AutoClose final StandInGitHub standIn = StandInGitHub.start();
  final Habits habits = standIn.scaleSets().habits();
  final Calls calls = standIn.calls();
  final GitHub github =
      new GitHub(
          "cloud",
          Endpoint.of(URI.create(standIn.url())),
          new Credentials.Token(standIn.credentials()::token),
          new SimpleMeterRegistry());
  final ScaleSets sets = new ScaleSets(github, new Scope(Scope.Kind.ORGANIZATION, "acme"));

  /** How the call fails, which is never with a secret. */
  GitHubException failureOf(ThrowingCallable call) {
    Throwable thrown = catchThrowable(call);
    Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
    assertThat(cause).isInstanceOf(GitHubException.class).hasNoCause();
    assertThat(cause.getMessage()).doesNotContain(standIn.secrets());
    return (GitHubException) cause;
  }
}
