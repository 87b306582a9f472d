package io.runnel.actuator.pool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.runnel.actuator.yaml.Node;
import io.runnel.schemas.Internal;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** How a runner runs a job's containers. The words are those of ARC's chart. */
@Internal
public enum ContainerMode {
  DIND("dind"),
  KUBERNETES("kubernetes"),
  KUBERNETES_NOVOLUME("kubernetes-novolume");

  private final String word;

  ContainerMode(String word) {
    this.word = word;
  }

  public static @Nullable ContainerMode read(Node field) {
    String text = field.text();
    ContainerMode mode =
        Stream.of(values()).filter(it -> it.word.equals(text)).findFirst().orElse(null);
    if (text != null && mode == null) {
      field.refuse("one of " + List.of(values()));
    }
    return mode;
  }

  /** The parts of a pod's spec that the mode needs. */
  public JsonNode pod(String runnerImage) {
    try (InputStream in = requireNonNull(ContainerMode.class.getResourceAsStream(word + ".yaml"))) {
      String quoted = JsonMapper.shared().writeValueAsString(runnerImage);
      return YAMLMapper.shared()
          .readTree(new String(in.readAllBytes(), UTF_8).replace(": RUNNER_IMAGE", ": " + quoted));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return word;
  }
}
