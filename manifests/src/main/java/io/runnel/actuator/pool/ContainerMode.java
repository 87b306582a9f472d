package io.runnel.actuator.pool;

import io.runnel.actuator.yaml.Node;
import io.runnel.schemas.Internal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  static @Nullable ContainerMode read(Node field) {
    String text = field.text();
    ContainerMode mode =
        Stream.of(values()).filter(it -> it.word.equals(text)).findFirst().orElse(null);
    if (text != null && mode == null) {
      field.refuse("one of " + List.of(values()));
    }
    return mode;
  }

  @Override
  public String toString() {
    return word;
  }
}
