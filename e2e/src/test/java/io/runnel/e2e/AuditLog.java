package io.runnel.e2e;

import io.runnel.sandbox.ControlPlane;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The writes that an API server is asked for from now on, by its own account. */
final class AuditLog implements AutoCloseable {
  enum Writer {
    /** The test, and the stand-in kubelets. */
    SANDBOX,
    GARBAGE_COLLECTOR,
    CONTROL_PLANE,
    /** Whoever else writes. */
    CONTENDER;

    static Writer of(String userAgent) {
      if (userAgent.equals(ControlPlane.USER_AGENT)) {
        return SANDBOX;
      } else if (userAgent.endsWith("garbage-collector")) {
        return GARBAGE_COLLECTOR;
      }
      return userAgent.startsWith("kube-") ? CONTROL_PLANE : CONTENDER;
    }
  }

  record Write(
      Writer writer, String verb, String resource, boolean dryRun, int status, Instant answeredAt) {
    boolean createdAPod() {
      return verb.equals("create") && resource.equals("pods") && !dryRun && status == 201;
    }

    /** Such as {@code patch pods/status (409)}. */
    String kind() {
      return verb
          + " "
          + resource
          + (dryRun ? " (dry run)" : "")
          + (status >= 300 ? " (" + status + ")" : "")
          + (writer == Writer.GARBAGE_COLLECTOR ? " (garbage collector)" : "");
    }
  }

  private final InputStream file;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private final List<Write> writes = new ArrayList<>();

  AuditLog(ControlPlane plane) throws IOException {
    file = new BufferedInputStream(Files.newInputStream(plane.auditLog()));
    // The API server appends whole lines.
    file.skipNBytes(Files.size(plane.auditLog()));
  }

  /** Oldest first. */
  List<Write> writes() throws IOException {
    for (int next = file.read(); next >= 0; next = file.read()) {
      line.write(next);
      if (next == '\n') {
        writes.add(parse(JsonMapper.shared().readTree(line.toByteArray())));
        line.reset();
      }
    }
    return List.copyOf(writes);
  }

  /** When each pod's creation was answered. */
  List<Instant> podsCreated() throws IOException {
    return writes().stream().filter(Write::createdAPod).map(Write::answeredAt).sorted().toList();
  }

  private static Write parse(JsonNode event) {
    String part = event.at("/objectRef/subresource").asString("");
    return new Write(
        Writer.of(event.path("userAgent").asString("")),
        event.path("verb").asString(),
        event.at("/objectRef/resource").asString("") + (part.isEmpty() ? "" : "/" + part),
        event.path("requestURI").asString().contains("dryRun="),
        event.at("/responseStatus/code").asInt(0),
        Instant.parse(event.path("stageTimestamp").asString()));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
