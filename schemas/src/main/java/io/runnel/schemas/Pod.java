package io.runnel.schemas;

import org.jspecify.annotations.Nullable;

@Doc("Where a runner runs.")
public record Pod(
    String name,
    String uid,
    @Nullable String node,
    @Nullable String image,
    @Since(2) @Doc("Of the image that the node ran, once the kubelet has said.")
        @Nullable String imageDigest) {
  public Pod(String name, String uid, @Nullable String node, @Nullable String image) {
    this(name, uid, node, image, null);
  }
}
