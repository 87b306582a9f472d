package io.runnel.github.scalesets;

import io.runnel.schemas.Internal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message of a set's queue. It comes again until it is acknowledged.
 *
 * @param id unique only within its set
 * @param skipped what it held besides, in words for a log. That is no error, since a message that
 *     cannot be acknowledged would hold up all later ones.
 */
@Internal
public record Message(
    long id, @Nullable Statistics statistics, List<Item> items, List<String> skipped) {

  /** The request ids to acquire before the message is acknowledged. */
  public List<Long> available() {
    return items.stream()
        .filter(Item.Available.class::isInstance)
        .map(item -> item.job().requestId())
        .toList();
  }
}
