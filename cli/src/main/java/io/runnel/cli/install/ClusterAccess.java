package io.runnel.cli.install;

import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.runnel.cli.command.Failure;
import io.runnel.cli.config.Secret;
import io.runnel.github.NoProxy;
import java.io.File;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What kubectl honours, and the Kubernetes client does not. */
final class ClusterAccess {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterAccess.class);

  private ClusterAccess() {}

  static Config complete(Config access, Map<String, String> environment) {
    applyNoProxy(access, environment);
    followTokenFile(access);
    return access;
  }

  /** The client throws on a star, a space or an underscore in the list, so it never sees one. */
  private static void applyNoProxy(Config access, Map<String, String> environment) {
    String list = String.join(",", Objects.requireNonNullElse(access.getNoProxy(), new String[0]));
    access.setNoProxy(new String[0]);
    String server = access.getMasterUrl();
    String proxy = server.startsWith("http://") ? access.getHttpProxy() : access.getHttpsProxy();
    if (proxy == null || proxy.isEmpty()) {
      return;
    }
    URI url = URI.create(server);
    // A kubeconfig's own proxy-url may be a tunnel to another machine's loopback.
    boolean isVariable =
        Stream.of("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY")
            .anyMatch(name -> proxy.equals(environment.get(name)));
    if (NoProxy.exempts(list, url) || (isVariable && NoProxy.isLoopback(url))) {
      access.setHttpProxy(null);
      access.setHttpsProxy(null);
    } else if (isVariable) {
      LOG.warn(
          "Calls to the API server go through the proxy. Unless that is meant, add {} to NO_PROXY.",
          url.getHost());
    }
  }

  private static void followTokenFile(Config access) {
    NamedContext context = access.getCurrentContext();
    File kubeconfig = context == null ? null : access.getFileWithAuthInfo();
    if (context == null || kubeconfig == null || !kubeconfig.isFile()) {
      return;
    }
    KubeConfigUtils.parseConfig(kubeconfig).getUsers().stream()
        .filter(user -> Objects.equals(user.getName(), context.getContext().getUser()))
        .map(NamedAuthInfo::getUser)
        .filter(user -> user != null && user.getTokenFile() != null)
        .filter(user -> !user.getTokenFile().isBlank())
        .findFirst()
        .ifPresent(user -> follow(access, kubeconfig, user));
  }

  private static void follow(Config access, File kubeconfig, AuthInfo user) {
    try {
      Secret token =
          Secret.inFile(kubeconfig.toPath().toAbsolutePath().resolveSibling(user.getTokenFile()));
      access.setOauthTokenProvider(token::get);
    } catch (IllegalArgumentException e) {
      String problem = "The tokenFile in " + kubeconfig + " is wrong: " + e.getMessage();
      if (Stream.of(
              access.getAutoOAuthToken(),
              access.getUsername(),
              access.getClientCertFile(),
              access.getClientCertData())
          .allMatch(Objects::isNull)) {
        throw Failure.wrongUse(problem);
      }
      LOG.warn("{} The user's other credentials are used.", problem);
    }
  }
}
