package io.runnel.cli.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.runnel.sandbox.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterAccessTest {
  private static final String PROXY = "http://127.0.0.1:3128";

  @TempDir private Path dir;

  @AfterEach
  void restore() {
    System.clearProperty(Config.KUBERNETES_KUBECONFIG_FILE);
    System.clearProperty(Config.KUBERNETES_HTTPS_PROXY);
    System.clearProperty(Config.KUBERNETES_NO_PROXY);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "api.corp.example|*|false",
        "api.corp.example|*.corp.example|false",
        "api.corp.example|localhost, .corp.example|false",
        "10.96.0.1|.svc, 10.96.0.0/12|false",
        "[fd00::1]|*.svc,fd00::/8|false",
        "127.0.0.1|*.svc|false",
        "api.corp.example|*.other.example, 10.0.0.0/8|true"
      })
  void noProxyIsReadAsPeopleWriteIt(String host, String noProxy, boolean proxied)
      throws IOException {
    Path file = kubeconfig("server: 'https://" + host + ":6443'", "token: t0ken");
    // The client takes these properties in place of KUBECONFIG, HTTPS_PROXY and NO_PROXY.
    System.setProperty(Config.KUBERNETES_KUBECONFIG_FILE, file.toString());
    System.setProperty(Config.KUBERNETES_HTTPS_PROXY, PROXY);
    System.setProperty(Config.KUBERNETES_NO_PROXY, noProxy);

    Config access = ClusterFlags.access(null, Map.of("HTTPS_PROXY", PROXY));

    try (KubernetesClient client = new KubernetesClientBuilder().withConfig(access).build()) {
      assertThat(client.getConfiguration().getHttpsProxy()).isEqualTo(proxied ? PROXY : null);
    }
  }

  @Test
  void aKubeconfigsOwnProxyAlsoLeadsToLoopback() throws IOException {
    String tunnel = "socks5://127.0.0.1:1080";
    Path file = kubeconfig("server: 'https://127.0.0.1', proxy-url: '" + tunnel + "'", "token: t");

    assertThat(ClusterFlags.access(file, Map.of()).getHttpsProxy()).isEqualTo(tunnel);
  }

  @Test
  void aTokenFileIsSentAndFollowed() throws IOException {
    List<String> sent = new CopyOnWriteArrayList<>();
    HttpServer server = HttpServer.create(Loopback.address(0), 0);
    server.createContext(
        "/",
        call -> {
          sent.add(String.valueOf(call.getRequestHeaders().getFirst("Authorization")));
          call.sendResponseHeaders(404, -1);
          call.close();
        });
    server.start();
    Path token = Files.writeString(dir.resolve("token"), "first\n");
    Path file =
        kubeconfig(
            "server: 'http://127.0.0.1:" + server.getAddress().getPort() + "'", "tokenFile: token");
    try (KubernetesClient client =
        new KubernetesClientBuilder().withConfig(ClusterFlags.access(file, Map.of())).build()) {
      client.raw("/version");
      Files.writeString(token, "rotated\n");
      client.raw("/version");
    } finally {
      server.stop(0);
    }

    assertThat(sent).containsExactly("Bearer first", "Bearer rotated");
  }

  @Test
  void aMissingTokenFileIsNamedUnlessThereIsATokenToo() throws IOException {
    Path file = kubeconfig("server: 'https://127.0.0.1'", "tokenFile: gone");
    assertThatThrownBy(() -> ClusterFlags.access(file, Map.of()))
        .hasMessageContaining("tokenFile")
        .hasMessageContaining(dir.resolve("gone").toString());

    kubeconfig("server: 'https://127.0.0.1'", "tokenFile: gone, token: t0ken");
    assertThat(ClusterFlags.access(file, Map.of()).getAutoOAuthToken()).isEqualTo("t0ken");
  }

  private Path kubeconfig(String cluster, String user) throws IOException {
    return Files.writeString(
        dir.resolve("kubeconfig"),
        """
        apiVersion: v1
        kind: Config
        current-context: here
        contexts: [{name: here, context: {cluster: east, user: runnel}}]
        clusters: [{name: east, cluster: {%s}}]
        users: [{name: other, user: {tokenFile: unused}}, {name: runnel, user: {%s}}]
        """
            .formatted(cluster, user));
  }
}
