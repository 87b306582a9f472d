package io.runnel.e2e;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.sandbox.ChildProcess;
import io.runnel.sandbox.Loopback;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Apicurio Registry, in memory. It demands backward compatibility, as Confluent's does. */
final class RealRegistry implements AutoCloseable {
  private final int port = Loopback.freePort();
  private final ChildProcess server;

  RealRegistry() throws IOException {
    Path jar = Installed.at("servers/registry/apicurio-registry-app-2.3.1.Final-runner.jar");
    Path dir = Files.createDirectories(Testbed.ROOT.resolve("e2e/target/runs/registry"));
    server =
        ChildProcess.start(
            Installed.java(
                    "-Dquarkus.http.host=" + Loopback.HOST,
                    "-Dquarkus.http.port=" + port,
                    "-Dregistry.enable.sentry=false",
                    "-Dregistry.auth.enabled=false")
                .in(dir)
                .builder("-jar", jar),
            dir.resolve(port + ".log"));
    server.await(
        "the registry listened", ofMinutes(2), () -> server.log().contains("Listening on"));
    send("PUT", "/config", Map.of("compatibility", "BACKWARD"));
  }

  /** Of its Confluent-compatible API. */
  URI url() {
    return URI.create("http://" + Loopback.HOST + ":" + port + "/apis/ccompat/v6");
  }

  List<String> subjects() {
    return get("/subjects").valueStream().map(JsonNode::asString).toList();
  }

  /** The subject's schemas, oldest first. */
  List<String> versions(String subject) {
    String path = "/subjects/" + subject + "/versions";
    return get(path)
        .valueStream()
        .map(JsonNode::asInt)
        .sorted()
        .map(version -> get(path + "/" + version).path("schema").asString())
        .toList();
  }

  void register(String subject, String schema) {
    send("POST", "/subjects/" + subject + "/versions", Map.of("schema", schema));
  }

  private JsonNode get(String path) {
    return bodyOf(Http.get(URI.create(url() + path)));
  }

  private void send(String method, String path, Map<String, String> body) {
    bodyOf(
        Http.send(
            HttpRequest.newBuilder(URI.create(url() + path))
                .header("Content-Type", "application/vnd.schemaregistry.v1+json")
                .method(
                    method,
                    HttpRequest.BodyPublishers.ofString(
                        JsonMapper.shared().writeValueAsString(body)))));
  }

  private static JsonNode bodyOf(HttpResponse<String> answer) {
    assertThat(answer.statusCode()).as("%s: %s", answer.uri(), answer.body()).isEqualTo(200);
    return JsonMapper.shared().readTree(answer.body());
  }

  @Override
  public void close() {
    server.close();
  }
}
