package io.runnel.cli.admin;

import io.vertx.core.http.HttpMethod;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * One operation of the API. Its answer may block, and is sent as JSON with the given status.
 *
 * @param cost of a call, which must not hold up those that cost less
 */
record Route(
    HttpMethod method,
    String path,
    int status,
    Function<Call, Record> answer,
    boolean forReaders,
    Function<Call, Cost> cost) {
  enum Cost {
    QUERY,
    SCAN,
    REPLAY
  }

  static Route get(String path, Function<Call, Record> answer) {
    return new Route(HttpMethod.GET, path, 200, answer, true, call -> Cost.QUERY);
  }

  static Route post(String path, Function<Call, Record> answer) {
    return new Route(HttpMethod.POST, path, 202, answer, false, call -> Cost.QUERY);
  }

  Route notForReaders() {
    return new Route(method, path, status, answer, false, cost);
  }

  Route scanningIf(Predicate<Call> condition) {
    return new Route(
        method,
        path,
        status,
        answer,
        forReaders,
        call -> condition.test(call) ? Cost.SCAN : Cost.QUERY);
  }

  Route replaying() {
    return new Route(method, path, status, answer, forReaders, call -> Cost.REPLAY);
  }
}
