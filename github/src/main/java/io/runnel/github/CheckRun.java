package io.runnel.github;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Scope;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runnel's one check on the commit of a workflow run. Its only conclusion is neutral. */
@Internal
public final class CheckRun {
  private static final Pattern NAME = Pattern.compile("Runnel \\(run \\d+\\)");
  private static final Priority PRIORITY = Priority.CLEANUP;

  /** The summary is Markdown. */
  public record Output(String title, String summary) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  private record Body(
      @Nullable String name,
      @Nullable String headSha,
      @Nullable String status,
      @Nullable String conclusion,
      Output output) {}

  private record Head(String headSha, Repository repository) {}

  private record Known(long id, String status) {}

  private record Listed(List<Known> checkRuns) {}

  private final RestClient api;
  private final Scope scope;
  private final String name;
  private final Head head;
  private @Nullable Known known;
  private boolean inDoubt = true;

  CheckRun(RestClient api, Scope scope, long runId) {
    this.api = api;
    this.scope = scope;
    this.name = "Runnel (run " + runId + ")";
    this.head =
        api.page(Call.get("get_run", scope, "/actions/runs/" + runId, PRIORITY), Head.class)
            .value();
  }

  public static boolean isNamed(String name) {
    return NAME.matcher(name).matches();
  }

  public boolean isPublic() {
    return head.repository().isPublic();
  }

  /** A check that was completed stays so, and only gets the new text. */
  public void show(Output output) {
    Known check = find();
    if (check == null) {
      // If the answer is lost, the check may exist all the same.
      inDoubt = true;
      Body body = new Body(name, head.headSha(), "in_progress", null, output);
      known =
          api.send(Call.of("create_check_run", "POST", scope, "/check-runs", body, PRIORITY))
              .as(Known.class);
      inDoubt = false;
    } else {
      update(check, new Body(null, null, null, null, output));
    }
  }

  public boolean isOpen() {
    Known check = find();
    return check != null && !check.status().equals("completed");
  }

  /** Does nothing if there is no check. */
  public void complete(Output output) {
    Known check = find();
    if (check != null) {
      update(check, new Body(null, null, "completed", "neutral", output));
    }
  }

  private void update(Known check, Body body) {
    known =
        api.send(
                Call.of(
                    "update_check_run",
                    "PATCH",
                    scope,
                    "/check-runs/" + check.id(),
                    body,
                    PRIORITY))
            .as(Known.class);
  }

  private @Nullable Known find() {
    if (inDoubt) {
      Call list =
          Call.get("list_check_runs", scope, "/commits/" + head.headSha() + "/check-runs", PRIORITY)
              .with("check_name", name);
      known = api.page(list, Listed.class).value().checkRuns().stream().findFirst().orElse(null);
      inDoubt = false;
    }
    return known;
  }
}
