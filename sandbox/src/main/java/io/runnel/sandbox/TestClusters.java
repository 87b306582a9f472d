package io.runnel.sandbox;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/**
 * Real control planes for tests. Without the binaries the calling test is reported as skipped, or
 * fails if RUNNEL_REQUIRE_CLUSTER is {@code true}.
 *
 * <pre>{@code
 * ControlPlane plane = TestClusters.shared();
 * plane.installArcCrds();
 * String namespace = plane.newNamespace("ci");
 * }</pre>
 */
public final class TestClusters {
  private static @Nullable ControlPlane shared;

  private TestClusters() {}

  /** The one control plane of this JVM, which ends with it. Do not close it. */
  public static synchronized ControlPlane shared() {
    if (shared == null) {
      shared = start();
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  /** A control plane of the caller's own, to close when done. */
  public static ControlPlane start() {
    return start(false);
  }

  /** The same, with an {@linkplain ControlPlane#auditLog audit log}. */
  public static ControlPlane startAudited() {
    return start(true);
  }

  private static ControlPlane start(boolean audited) {
    require(
        ControlPlane.missingBinaries(),
        Boolean.parseBoolean(System.getenv("RUNNEL_REQUIRE_CLUSTER")));
    return ControlPlane.start(audited);
  }

  static void require(List<String> missing, boolean required) {
    if (missing.isEmpty()) {
      return;
    }
    String advice =
        String.join(", ", missing)
            + " not found in KUBEBUILDER_ASSETS or on PATH. To get them: micromamba create -p DIR"
            + " -c conda-forge kubernetes-server etcd, then export KUBEBUILDER_ASSETS=DIR/bin";
    if (required) {
      throw new IllegalStateException("RUNNEL_REQUIRE_CLUSTER is true, but " + advice);
    }
    throw new TestAbortedException(advice);
  }
}
