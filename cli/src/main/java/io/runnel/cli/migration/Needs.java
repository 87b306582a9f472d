package io.runnel.cli.migration;

import io.runnel.schemas.Scope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an imported pool needs of Runnel's installation.
 *
 * @param fleet the one that the manifest names, if any
 * @param server the address of GitHub; null for an HRA, whose manifests do not have it
 * @param scope null if an HRA's target is missing
 * @param polled the repositories to poll, as owner/name
 * @param authority the ConfigMap with the CA of the server
 */
record Needs(
    @Nullable String fleet,
    @Nullable String server,
    @Nullable String namespace,
    @Nullable Scope scope,
    @Nullable Credential credential,
    boolean webhook,
    List<String> polled,
    boolean containerHooks,
    @Nullable Authority authority,
    @Nullable Proxy proxy) {

  /** What a Secret with ARC's keys has. */
  enum Holds {
    APP,
    TOKEN
  }

  /**
   * One of ARC's Secrets.
   *
   * @param holds null if the manifest does not tell
   * @param inVault whether the name is that of an entry in a vault instead
   */
  record Credential(
      @Nullable String namespace, String name, @Nullable Holds holds, boolean inVault) {}

  record Authority(@Nullable String namespace, String configMap, String key) {}

  record Proxy(String url, boolean needsLogin, List<String> exceptions) {}
}
