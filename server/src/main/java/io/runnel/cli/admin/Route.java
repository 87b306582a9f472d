package io.runnel.cli.admin;

import io.vertx.core.http.HttpMethod;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * One operation of the API. Its answer may block, and is sent as JSON with the given status.
 *
 * @param scans whether a call reads a stretch of the log, and so must not hold up those that do not
 */
record Route(
    HttpMethod method,
    String path,
    int status,
    Function<Call, Record> answer,
    boolean forReaders,
    Predicate<Call> scans) {

  static Route get(String path, Function<Call, Record> answer) {
    return new Route(HttpMethod.GET, path, 200, answer, true, call -> false);
  }

  static Route post(String path, Function<Call, Record> answer) {
    return new Route(HttpMethod.POST, path, 202, answer, false, call -> false);
  }

  Route notForReaders() {
    return new Route(method, path, status, answer, false, scans);
  }

  Route scanningIf(Predicate<Call> condition) {
    return new Route(method, path, status, answer, forReaders, condition);
  }
}
