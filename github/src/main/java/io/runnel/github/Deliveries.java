package io.runnel.github;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The log that GitHub keeps of one hook's deliveries, the failed ones too. */
public final class Deliveries {
  /** One attempt to deliver. A redelivery has a new id and the same GUID. */
  public record Attempt(
      long id,
      String guid,
      Instant deliveredAt,
      int statusCode,
      @Nullable String status,
      String event,
      @Nullable String action) {
    /** GitHub calls a redirect a success, but does not follow it. */
    public boolean succeeded() {
      return statusCode / 100 == 2;
    }

    public boolean isAboutJob() {
      return "workflow_job".equals(event);
    }

    public boolean isQueued() {
      return "queued".equals(action);
    }
  }

  /** Attempts, newest first. {@code next} leads to older ones. */
  public record Page(List<Attempt> attempts, @Nullable String next) {
    /** Whether it ends the log as would a page that lost its rows, or its link to the next. */
    public boolean endsInDoubt() {
      return next == null && attempts.size() % RestClient.PAGE_SIZE == 0;
    }
  }

  /** What GitHub sent. The payload is the same JSON, but no longer the bytes that were signed. */
  public record Request(@Nullable Map<String, String> headers, @Nullable JsonNode payload) {
    public byte[] json() {
      return Json.MAPPER.writeValueAsBytes(payload);
    }
  }

  private record Detail(Request request) {}

  private record App(List<String> events) {}

  private record Config(@Nullable String url) {}

  private final RestClient api;
  private final Hook hook;
  private final String path;

  Deliveries(RestClient api, Hook hook) {
    this.api = api;
    this.hook = hook;
    this.path = hook.scope() == null ? "/app/hook" : "/hooks/" + hook.id();
  }

  /** The newest page for null, and otherwise the one that a page's {@code next} leads to. */
  public Page list(@Nullable String next) {
    Call call = call("list_deliveries", "/deliveries");
    if (next == null) {
      Pages.Page<Attempt[]> newest =
          api.page(call.with("per_page", RestClient.PAGE_SIZE), Attempt[].class);
      return new Page(List.of(newest.value()), newest.next());
    }
    Answer older = api.send(call.withQuery(next));
    return new Page(List.of(older.as(Attempt[].class)), older.nextQuery());
  }

  /** Empty if GitHub does not have the payload. */
  public Optional<Request> fetch(Attempt attempt) {
    Answer answer =
        api.send(fetching(attempt.id(), attempt.isQueued() ? Priority.PULL : Priority.PROGRESS));
    return answer.status() == 404
        ? Optional.empty()
        : Optional.of(answer.as(Detail.class).request())
            .filter(request -> request.payload() != null && request.payload().isObject());
  }

  /** How many more deliveries of any action may be fetched before the quota is reset. */
  public long allowance() {
    return api.quotaFor(fetching(0, Priority.PROGRESS))
        .map(quota -> quota.availableTo(Priority.PROGRESS))
        .orElse(Long.MAX_VALUE);
  }

  public HookSettings settings() {
    if (hook.scope() != null) {
      return api.page(call("get_hook", ""), HookSettings.class).value();
    }
    // An App's hook has no switch that the API shows: one that is off has no configuration.
    boolean active =
        api.find(call("get_hook", "/config"), Config.class)
            .map(Config::url)
            .filter(url -> !url.isEmpty())
            .isPresent();
    List<String> events =
        api.page(Call.get("get_app", null, "/app", Priority.PULL), App.class).value().events();
    return new HookSettings(0, active, events);
  }

  private Call fetching(long id, Priority priority) {
    return Call.get("get_delivery", hook.scope(), path + "/deliveries/" + id, priority);
  }

  private Call call(String operation, String below) {
    return Call.get(operation, hook.scope(), path + below, Priority.PULL);
  }
}
