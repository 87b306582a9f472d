package io.runnel.actuator;

import static io.runnel.actuator.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.schemas.Finding;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class UnknownFieldsTest {
  private static final String POOL =
      "organization: acme, minRunners: 1, maxRunners: 1, template: {spec: {%s: {disk: ssd}}}";

  @AutoClose private final Rig rig = new Rig();

  @Test
  void aPoolWithAMisspeltFieldScalesAndItsConditionNamesTheFieldUntilItIsMended() {
    rig.pool("linux", POOL.formatted("nodeSelecter"));
    Actuator actuator = rig.start(rig.clientOf(rig.github()));

    assertThat(rig.awaitState("linux", "Scaling"))
        .contains("spec.template.spec.nodeSelecter", "Did you mean nodeSelector?");
    assertThat(Manifests.text(rig.condition("linux", "Ready"), "status")).isEqualTo("True");
    eventually(() -> assertThat(rig.names(Kind.POD)).hasSize(1));
    assertThat(actuator.findings())
        .filteredOn(finding -> finding.message().contains("nodeSelecter"))
        .extracting(Finding::level)
        .containsExactly(Finding.Level.WARNING);

    rig.pool("linux", POOL.formatted("nodeSelector"));
    eventually(() -> assertThat(rig.awaitState("linux", "Scaling")).doesNotContain("nodeSelecter"));
  }
}
