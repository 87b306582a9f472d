package io.runnel.actuator;

import static io.runnel.actuator.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.schemas.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PermissionsTest {
  private static final String ROLE =
      """
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: {name: runnel}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: runnel}
      subjects: [{kind: ServiceAccount, name: default}]
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: runnel}
      rules:
        - {apiGroups: [runnel.io, ""], resources: [runnerpools/status, pods, secrets, configmaps], verbs: ["*"]}
        - {apiGroups: [""], resources: [events], verbs: [create]}
      """;
  private static final String WRITES =
      "  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [create, patch]}\n";
  private static final String READS =
      """
        - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
        - {apiGroups: [""], resources: [events], verbs: [list]}
        - {apiGroups: [""], resources: [pods/log], verbs: [get]}
      """;

  @AutoClose private final Rig rig = new Rig();

  @Test
  void aMissingWriteIsAFaultAndAReadThatPoolsScaleWithoutAWarning(@TempDir Path folder)
      throws IOException {
    String pool = Files.readString(Rig.ROOT.resolve("examples/plain.yaml"));
    Path file =
        Files.writeString(
            folder.resolve("pool.yaml"),
            pool.replace("namespace: ci", "namespace: " + rig.namespace));
    List<Declaration> pools = PoolFiles.read(List.of(file)).pools();
    Api api = Api.of(rig.asServiceAccount(), rig.meters);

    assertThat(checkUnder(ROLE, Finding.Level.FAULT, api, pools))
        .contains("create poddisruptionbudgets");
    assertThat(checkUnder(ROLE + WRITES, Finding.Level.WARNING, api, pools))
        .contains(
            "list poddisruptionbudgets",
            "watch poddisruptionbudgets",
            "list events",
            "get pods/log");
    checkUnder(ROLE + WRITES + READS, Finding.Level.OK, api, pools);
  }

  private String checkUnder(String role, Finding.Level level, Api api, List<Declaration> pools) {
    rig.apply(role);
    eventually(() -> assertThat(Permissions.check(api, pools).level()).isEqualTo(level));
    return Permissions.check(api, pools).message();
  }
}
