package io.runnel.sandbox.github;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The check runs, and their API. */
public final class Checks {
  /** A check run as it stands, and how often it has been written. */
  public record Check(
      long id,
      String repository,
      String commit,
      String name,
      String status,
      @Nullable String conclusion,
      String title,
      String summary,
      int writes) {}

  private static final int LONGEST_SUMMARY = 65_535;

  private final Payloads payloads;
  private final Map<Long, Check> checks = new LinkedHashMap<>();

  Checks(Payloads payloads) {
    this.payloads = payloads;
  }

  public synchronized List<Check> all() {
    return List.copyOf(checks.values());
  }

  synchronized Reply create(Request request) {
    JsonNode body = request.json();
    if (!body.hasNonNull("name") || !body.hasNonNull("head_sha")) {
      throw new Refusal(422, "Invalid request. name and head_sha are required.");
    }
    var blank =
        new Check(
            checks.size() + 1L,
            request.scope().name(),
            body.path("head_sha").asString(),
            body.path("name").asString(),
            "queued",
            null,
            "",
            "",
            0);
    return new Reply(201, write(blank, request));
  }

  synchronized Reply update(Request request) {
    Check check = checks.get(request.id());
    if (check == null || !check.repository().equals(request.scope().name())) {
      throw Refusal.notFound();
    }
    return Reply.ok(write(check, request));
  }

  synchronized Reply list(Request request) {
    return request.counted(
        "check_runs",
        checks.values().stream()
            .filter(
                check ->
                    check.repository().equals(request.scope().name())
                        && check.commit().equals(request.path().group("commit"))
                        && request.query("check_name").map(check.name()::equals).orElse(true))
            .toList(),
        this::render);
  }

  private JsonNode write(Check old, Request request) {
    if (request.credential().kind() != Credential.Kind.INSTALLATION) {
      throw new Refusal(403, "You must authenticate via a GitHub App.");
    }
    JsonNode body = request.json();
    String conclusion = body.path("conclusion").asString(old.conclusion());
    String status = conclusion != null ? "completed" : body.path("status").asString(old.status());
    String summary = body.at("/output/summary").asString(old.summary());
    if ((status.equals("completed") && conclusion == null) || summary.length() > LONGEST_SUMMARY) {
      throw new Refusal(422, "Validation Failed");
    }
    var check =
        new Check(
            old.id(),
            old.repository(),
            old.commit(),
            old.name(),
            status,
            conclusion,
            body.at("/output/title").asString(old.title()),
            summary,
            old.writes() + 1);
    checks.put(check.id(), check);
    return render(check);
  }

  private JsonNode render(Check check) {
    String path = "repos/" + check.repository() + "/check-runs/" + check.id();
    ObjectNode node =
        payloads
            .linked(path, check.id(), "html details")
            .put("name", check.name())
            .put("head_sha", check.commit())
            .put("status", check.status())
            .put("conclusion", check.conclusion())
            .put("external_id", "")
            .putNull("started_at")
            .putNull("completed_at")
            .putNull("app");
    node.putArray("pull_requests");
    node.putObject("check_suite").put("id", 1);
    node.putObject("output")
        .put("title", check.title())
        .put("summary", check.summary())
        .putNull("text")
        .put("annotations_count", 0)
        .put("annotations_url", payloads.url(path + "/annotations"));
    return node;
  }
}
