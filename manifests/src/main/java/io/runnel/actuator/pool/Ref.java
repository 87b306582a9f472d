package io.runnel.actuator.pool;

/** An object in the pool's own namespace. */
public record Ref(Kind kind, String name) {
  @Override
  public String toString() {
    return kind + "/" + name;
  }
}
