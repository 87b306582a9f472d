package io.runnel.e2e;

import io.runnel.sandbox.Keys;
import io.runnel.sandbox.Loopback;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A self-signed certificate for loopback, and its key. It is its own CA. */
record Certificate(String pem, String keyPem, SSLContext server) {
  private static final String PASSWORD = "throw-away";

  static Certificate of(String name, Path dir) throws IOException, GeneralSecurityException {
    Path file = dir.resolve(name + ".p12");
    Program.at(Path.of(System.getProperty("java.home"), "bin", "keytool"))
        .output(
            "-genkeypair",
            "-keyalg",
            "EC",
            "-alias",
            name,
            "-dname",
            "CN=" + name,
            "-ext",
            "san=ip:" + Loopback.HOST + ",ip:" + RealProxy.THIS_HOST,
            "-keystore",
            file,
            "-storepass",
            PASSWORD);
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, PASSWORD.toCharArray());
    SSLContext server = SSLContext.getInstance("TLS");
    server.init(keys.getKeyManagers(), null, null);
    String body =
        Base64.getMimeEncoder(64, new byte[] {'\n'})
            .encodeToString(store.getCertificate(name).getEncoded());
    return new Certificate(
        "-----BEGIN CERTIFICATE-----\n" + body + "\n-----END CERTIFICATE-----\n",
        Keys.pem(store.getKey(name, PASSWORD.toCharArray())),
        server);
  }
}
