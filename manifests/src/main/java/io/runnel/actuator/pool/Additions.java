package io.runnel.actuator.pool;

import io.runnel.actuator.yaml.Node;
import io.runnel.schemas.Internal;
import org.jspecify.annotations.Nullable;

/** What a pool has Runnel add to its template: a container mode, a proxy and a private CA. */
@Internal
public final class Additions {

  private record Authority(String configMap, String key) {}

  private final @Nullable ContainerMode mode;
  private final Proxy proxy;
  private final @Nullable Authority authority;

  Additions(Node spec) {
    this.mode = ContainerMode.read(spec.get("containerMode"));
    this.proxy = Proxy.read(spec.get("proxy"));
    Node ca = spec.get("certificateAuthority").only("configMap", "key");
    String configMap = ca.isPresent() ? Names.read(ca.get("configMap").required()) : null;
    this.authority =
        configMap == null ? null : new Authority(configMap, ca.get("key").text("ca.crt"));
  }
}
