package io.runnel.cli.admin;

import io.vertx.core.http.HttpMethod;
import java.util.function.Function;
import java.util.regex.Pattern;

/** One operation of the API. Its answer may block, and is sent as JSON with the given status. */
record Route(HttpMethod method, Pattern path, int status, Function<Call, Record> answer) {

  static Route get(String template, Function<Call, Record> answer) {
    return new Route(HttpMethod.GET, pattern(template), 200, answer);
  }

  static Route post(String template, Function<Call, Record> answer) {
    return new Route(HttpMethod.POST, pattern(template), 202, answer);
  }

  private static Pattern pattern(String template) {
    return Pattern.compile(template.replaceAll("\\{(\\w+)}", "(?<$1>[^/]+)") + "/?");
  }
}
