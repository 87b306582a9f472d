package io.runnel.cli.admin;

import io.vertx.core.http.HttpMethod;
import java.util.function.Function;

/** One operation of the API. Its answer may block, and is sent as JSON with the given status. */
record Route(HttpMethod method, String path, int status, Function<Call, Record> answer) {

  static Route get(String path, Function<Call, Record> answer) {
    return new Route(HttpMethod.GET, path, 200, answer);
  }

  static Route post(String path, Function<Call, Record> answer) {
    return new Route(HttpMethod.POST, path, 202, answer);
  }
}
