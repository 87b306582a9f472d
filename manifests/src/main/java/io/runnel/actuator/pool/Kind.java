package io.runnel.actuator.pool;

import io.runnel.schemas.Internal;
import java.util.List;
import java.util.Locale;

/** The kinds of Kubernetes object that the actuator reads or writes. */
public enum Kind {
  RUNNER_POOL("runnel.io/v1alpha1", "RunnerPool"),
  HRA("actions.summerwind.dev/v1alpha1", "HorizontalRunnerAutoscaler"),
  RUNNER_DEPLOYMENT("actions.summerwind.dev/v1alpha1", "RunnerDeployment"),
  RUNNER_SET("actions.summerwind.dev/v1alpha1", "RunnerSet"),
  RUNNER("actions.summerwind.dev/v1alpha1", "Runner"),
  AUTOSCALING_RUNNER_SET("actions.github.com/v1alpha1", "AutoscalingRunnerSet"),
  EPHEMERAL_RUNNER_SET("actions.github.com/v1alpha1", "EphemeralRunnerSet"),
  DEPLOYMENT("apps/v1", "Deployment"),
  STATEFUL_SET("apps/v1", "StatefulSet"),
  HPA("autoscaling/v2", "HorizontalPodAutoscaler"),
  POD("v1", "Pod"),
  SECRET("v1", "Secret"),
  CONFIG_MAP("v1", "ConfigMap"),
  EVENT("v1", "Event"),
  NODE("v1", "Node"),
  NAMESPACE("v1", "Namespace"),
  SERVICE_ACCOUNT("v1", "ServiceAccount"),
  ROLE("rbac.authorization.k8s.io/v1", "Role"),
  ROLE_BINDING("rbac.authorization.k8s.io/v1", "RoleBinding"),
  JOB("batch/v1", "Job"),
  DISRUPTION_BUDGET("policy/v1", "PodDisruptionBudget"),
  LEASE("coordination.k8s.io/v1", "Lease"),
  ACCESS_REVIEW("authorization.k8s.io/v1", "SelfSubjectAccessReview");

  /** The kinds that a pool can scale. */
  @Internal
  public static final List<Kind> TARGETS =
      List.of(RUNNER_DEPLOYMENT, RUNNER_SET, DEPLOYMENT, STATEFUL_SET);

  private final String apiVersion;
  private final String title;
  private final String plural;

  Kind(String apiVersion, String title) {
    this.apiVersion = apiVersion;
    this.title = title;
    this.plural = title.toLowerCase(Locale.ROOT) + "s";
  }

  public String apiVersion() {
    return apiVersion;
  }

  /** Empty for the core group. */
  public String group() {
    return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
  }

  public String plural() {
    return plural;
  }

  /** Whether this is a target whose runners ARC manages. */
  public boolean isArcTarget() {
    return this == RUNNER_DEPLOYMENT || this == RUNNER_SET;
  }

  @Override
  public String toString() {
    return title;
  }
}
