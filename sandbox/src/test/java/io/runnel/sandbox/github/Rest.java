package io.runnel.sandbox.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A bare client of the stand-in, so that its tests do not lean on Runnel's own. */
public record Rest(StandInGitHub github, String token) {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  public record Answer(int status, HttpHeaders headers, JsonNode json) {
    String header(String name) {
      return headers.firstValue(name).orElse("");
    }

    /** The path and query of the next page. */
    String next() {
      return header("link").replaceFirst("<http://[^/]+(.*)>; rel=\"next\"", "$1");
    }
  }

  public Rest(StandInGitHub github) {
    this(github, github.credentials().token());
  }

  /** Signs in as the App of {@code signer}, with a JWT that lasts this long. */
  Rest asApp(StandInGitHub signer, Duration lifetime) throws GeneralSecurityException {
    long now = Instant.now().getEpochSecond();
    var base64 = Base64.getUrlEncoder().withoutPadding();
    String unsigned =
        Stream.of(
                Json.object("alg", "RS256"),
                Json.object(
                    "iss",
                    signer.credentials().appId(),
                    "iat",
                    now - 60,
                    "exp",
                    now + lifetime.toSeconds()))
            .map(part -> base64.encodeToString(part.toString().getBytes(UTF_8)))
            .collect(Collectors.joining("."));
    byte[] key =
        Base64.getMimeDecoder()
            .decode(signer.credentials().appPrivateKey().replaceAll("-----.*-----", ""));
    var signature = Signature.getInstance("SHA256withRSA");
    signature.initSign(KeyFactory.getInstance("RSA").generatePrivate(new PKCS8EncodedKeySpec(key)));
    signature.update(unsigned.getBytes(UTF_8));
    return new Rest(github, unsigned + "." + base64.encodeToString(signature.sign()));
  }

  public Answer createRunner(String scope, String name) {
    String body =
        Json.object("name", name, "runner_group_id", 1, "labels", List.of("self-hosted"))
            .toString();
    return send("POST", "/" + scope + "/actions/runners/generate-jitconfig", body);
  }

  Answer get(String path, String... headers) {
    return send("GET", path, "", headers);
  }

  Answer send(String method, String path, String body, String... headers) {
    var request =
        HttpRequest.newBuilder(URI.create(github.url() + path))
            .method(method, BodyPublishers.ofString(body));
    if (headers.length > 0) {
      request.headers(headers);
    }
    var response =
        HTTP.sendAsync(
                request.header("Authorization", "Bearer " + token).build(),
                BodyHandlers.ofByteArray())
            .join();
    return new Answer(
        response.statusCode(), response.headers(), Json.MAPPER.readTree(response.body()));
  }
}
