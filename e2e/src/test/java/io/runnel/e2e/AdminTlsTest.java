package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AdminTlsTest {
  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  void aReaderIsServedOverTlsOnceItTrustsTheCa() throws Exception {
    Certificate certificate = Certificate.of("admin", bed.dir());
    Path ca = bed.file("tls.crt", certificate.pem());
    bed.file("tls.key", certificate.keyPem());
    Path token = bed.file("web.token", "a-token\r\n");
    Path config =
        bed.file(
            "runnel.yaml",
            """
        admin:
          tls: {certFile: tls.crt, keyFile: tls.key}
          readers: [{name: web, token: "${file:web.token}"}]
        fleets: [{name: cloud, webhookSecrets: [a-secret]}]
        """);
    RunnelProcess runnel = bed.runnel("ingest", config).roles("ingest").start();
    String url = runnel.admin().url().toString().replace("http:", "https:");
    await().untilAsserted(() -> assertThat(runnel.log()).contains("Admin: " + url));

    assertThat(Program.runnel().run("status", "--server", url).err()).contains("give --ca-file");
    assertThat(
            Program.runnel()
                .run(
                    "drain",
                    "--cluster",
                    "local",
                    "--server",
                    url,
                    "--ca-file",
                    ca,
                    "--token-file",
                    token)
                .err())
        .contains("This needs admin.token");
  }
}
