package io.runnel.actuator.template;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Names;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.target.Means;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The ServiceAccount, Role and RoleBinding that the container hooks run as. They go with the
 * anchor.
 */
final class HookAccount {
  private static final String RULES =
      """
      [{"apiGroups": [""], "resources": ["pods", "secrets"], "verbs": ["get", "list", "create", "delete"]},
       {"apiGroups": ["batch"], "resources": ["jobs"], "verbs": ["get", "list", "create", "delete"]},
       {"apiGroups": [""], "resources": ["pods/exec"], "verbs": ["get", "create"]},
       {"apiGroups": [""], "resources": ["pods/log"], "verbs": ["get", "list", "watch"]}]""";

  private final Means means;

  /** The UID of the anchor for which they were last made. */
  private String madeFor = "";

  HookAccount(Means means) {
    this.means = means;
  }

  void ensure(JsonNode anchor) {
    String uid = anchor.at("/metadata/uid").asString("");
    if (uid.equals(madeFor)) {
      return;
    }
    String name = Manifests.nameOf(anchor);
    ObjectNode role = object(Kind.ROLE, anchor).set("rules", Api.JSON.readTree(RULES));
    ObjectNode binding = object(Kind.ROLE_BINDING, anchor);
    binding
        .putObject("roleRef")
        .put("apiGroup", Kind.ROLE.group())
        .put("kind", "Role")
        .put("name", name);
    binding.putArray("subjects").addObject().put("kind", "ServiceAccount").put("name", name);
    make(Kind.SERVICE_ACCOUNT, object(Kind.SERVICE_ACCOUNT, anchor));
    make(Kind.ROLE, role);
    make(Kind.ROLE_BINDING, binding);
    madeFor = uid;
  }

  /** After a failure to start runners, since someone may have deleted one of the three. */
  void doubt() {
    madeFor = "";
  }

  private ObjectNode object(Kind kind, JsonNode anchor) {
    return Blueprint.object(kind, Manifests.nameOf(anchor), means.id().name(), anchor);
  }

  private void make(Kind kind, ObjectNode object) {
    String name = Manifests.nameOf(object);
    try {
      JsonNode found = means.api().get(kind, means.namespace(), name);
      if (found == null) {
        means.api().create(kind, means.namespace(), object);
      } else if (Manifests.text(found.at("/metadata/labels"), Blueprint.POOL_LABEL)
          .equals(Names.safe(means.id().name()))) {
        means.api().patch(kind, means.namespace(), name, object);
      } else {
        // Jobs would run as another program's account, which may be Runnel's own.
        throw new Anchor.TakenException(
            "%s belongs to another program. Rename the pool, or give its template a serviceAccountName."
                .formatted(new Ref(kind, name)));
      }
    } catch (ApiException e) {
      throw e.status() != 403
          ? e
          : new ApiException(
              403,
              "Runnel cannot make the %s for the container hooks, which needs the chart's rbac.pools.containerHooks or a serviceAccountName in the template: %s"
                  .formatted(kind, e.getMessage()));
    }
  }
}
