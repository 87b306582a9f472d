package io.runnel.actuator.cluster;

import io.runnel.actuator.pool.Kind;
import io.runnel.schemas.Internal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The calls that a pool makes to its API server. They block, and throw {@link ApiException}. */
@Internal
public interface Kubernetes {
  boolean mayWrite();

  @Nullable JsonNode get(Kind kind, String namespace, String name);

  /** Metadata alone, so that no Secret's content is ever fetched. */
  List<JsonNode> listMetadata(Kind kind, String namespace, String labelSelector);

  /** The Events about the object with this UID. */
  @Internal
  List<JsonNode> eventsOf(String namespace, String uid);

  /** The last lines of a container's log, or of its log before its last restart. */
  @Internal
  String endOfLog(String namespace, String pod, String container, boolean previous);

  JsonNode create(Kind kind, String namespace, Object manifest);

  /** Throws as creating it would, and stores nothing. */
  void rehearse(Kind kind, String namespace, Object manifest);

  /** A merge patch. The name may end in a subresource, as in linux/status. */
  JsonNode patch(Kind kind, String namespace, String name, Object patch);

  boolean delete(Kind kind, String namespace, String name, Map<String, ?> options);

  /** False if there was no such object. */
  default boolean delete(Kind kind, String namespace, String name) {
    return delete(kind, namespace, name, Map.of());
  }
}
