package io.runnel.sandbox.github;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** An answer of the API. */
record Reply(int status, @Nullable JsonNode body) {
  static final Reply DONE = new Reply(204, null);

  /** As the Actions service lists things. */
  static Reply list(List<?> items) {
    return ok(Json.object("count", items.size(), "value", items));
  }

  static Reply ok(JsonNode body) {
    return new Reply(200, body);
  }

  static Reply error(int status, @Nullable String message) {
    return new Reply(
        status,
        Json.object(
            "message",
            message,
            "documentation_url",
            "https://docs.github.com/rest",
            "status",
            Integer.toString(status)));
  }
}
