package io.runnel.actuator.template;

import static java.time.Duration.ofSeconds;

import io.runnel.actuator.target.Means;
import io.runnel.actuator.work.Chores;
import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Scope;
import io.runnel.schemas.Trouble;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, once GitHub has refused a call, whether the pool's access is gone, and when it is
 * back.
 */
final class Access {
  private static final String KEY = "checking access to GitHub";
  private static final Duration ASK_AGAIN = ofSeconds(10);

  private final Teardown teardown;
  private final Chores chores;
  private boolean inDoubt;
  private boolean proved;
  private @Nullable Trouble trouble;

  Access(Means means, Teardown teardown) {
    this.teardown = teardown;
    this.chores = means.newChores();
  }

  void refused(RuntimeException failure) {
    inDoubt |= isRefusal(failure);
  }

  void tend(PoolSpec pool, Instant now) {
    Scope scope = pool.scope();
    chores.settle(now);
    // A set's pool is called ready before a cut-over relies on it, so its access is proved first.
    inDoubt |= pool.set() != null && !proved;
    if (!inDoubt || scope == null) {
      return;
    }
    chores.start(
        KEY,
        () -> {
          teardown.registrar(pool).confirmAccess(Priority.REPAIR);
          return scope;
        },
        confirmed -> {
          inDoubt = false;
          proved = true;
          trouble = null;
        },
        failure -> {
          if (isRefusal(failure) || (pool.set() != null && !proved && isUnanswered(failure))) {
            String message =
                proved || pool.set() == null
                    ? "The fleet's credentials have lost access to the %s, so its runners stay. %s"
                    : "The fleet's credentials cannot reach the scale sets of the %s. %s";
            trouble =
                new Trouble(
                    Reason.PERMISSION_MISSING, message.formatted(scope, failure.getMessage()));
            chores.rest(KEY, ASK_AGAIN);
          } else {
            chores.rest(KEY, failure);
          }
        });
  }

  @Nullable Trouble trouble() {
    return trouble;
  }

  private static boolean isUnanswered(RuntimeException failure) {
    return failure instanceof GitHubException lost && lost.status() == 0;
  }

  private static boolean isRefusal(RuntimeException failure) {
    return failure instanceof GitHubException refusal && !refusal.isTemporary();
  }
}
