package io.runnel.actuator.pool;

import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problems;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Trouble;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One pool, as its manifests describe it.
 *
 * @param kind of the manifest: a RunnerPool or an HRA, or the anchor of a pool that is draining
 * @param fleet the one that the manifest names, if any
 * @param target null for a pool whose pods Runnel creates, and for an invalid one
 * @param trouble why the pool cannot be scaled as it is written
 */
public record Declaration(
    Kind kind,
    JsonNode manifest,
    String namespace,
    String name,
    @Nullable String fleet,
    PoolSpec spec,
    @Nullable Ref target,
    @Nullable Trouble trouble) {

  public PoolId id(String cluster) {
    return new PoolId(cluster, namespace, name);
  }

  /** Whether Runnel itself creates the pool's pods. */
  public boolean ownsPods() {
    return spec.target().equals(RunnerPools.TEMPLATE);
  }

  /** On the first few fields of its template that may not reach the pods. The pool scales on. */
  public List<String> unknownFields() {
    return TemplateFields.unknownIn(Node.of(manifest, name, new Problems())).stream()
        .limit(5)
        .map(unknown -> unknown.problem().message())
        .toList();
  }

  /** The first trouble found is the one that is reported. */
  public Declaration troubled(Reason reason, String message) {
    return trouble != null ? this : withTrouble(new Trouble(reason, message));
  }

  public Declaration withTrouble(@Nullable Trouble other) {
    return new Declaration(kind, manifest, namespace, name, fleet, spec, target, other);
  }

  /** The same pool with no scope, so that no job matches it. */
  public Declaration withoutScope() {
    return new Declaration(
        kind, manifest, namespace, name, fleet, spec.withoutScope(), target, trouble);
  }

  /** Leaves out the manifest, whose pod template may hold secrets. */
  @Override
  public String toString() {
    return (kind == Kind.CONFIG_MAP ? "Deleted RunnerPool" : kind) + " " + namespace + "/" + name;
  }
}
