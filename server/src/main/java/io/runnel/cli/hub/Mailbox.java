package io.runnel.cli.hub;

import io.runnel.actuator.link.Feed.Entry;
import io.runnel.schemas.log.FleetFormat;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * One cluster's commands in one fleet, compacted as the topic is. Only the event loop touches it.
 */
final class Mailbox {
  private static final int MAX_PAGE = 5_000;

  /** A cluster that is away starts no runner, so it misses no more ends than it has runners. */
  private static final int MIN_TOMBSTONES = 500;

  private static final int SHARED_TOMBSTONES = 20_000;

  /** The polls that wait for mail. */
  final Set<Runnable> waiting = new LinkedHashSet<>();

  private final NavigableMap<Long, Entry> committed = new TreeMap<>();
  private final NavigableMap<Long, Entry> rises = new TreeMap<>();
  private final Map<String, Long> offsets = new HashMap<>();
  private final Deque<Entry> tombstones = new ArrayDeque<>();

  private final int maxTombstones;

  Mailbox(int mailboxes) {
    maxTombstones = Math.max(MIN_TOMBSTONES, SHARED_TOMBSTONES / mailboxes);
  }

  void add(Entry entry, boolean early) {
    if (early) {
      // Only a size can be obeyed early, and its key is FLEET/CLUSTER/NAMESPACE/POOL.
      if (entry.key().split("/", -1).length == 4 && committed.ceilingKey(entry.offset()) == null) {
        rises.put(entry.offset(), entry);
      }
      return;
    }
    Long replaced = offsets.put(entry.key(), entry.offset());
    if (replaced != null) {
      committed.remove(replaced);
    }
    committed.put(entry.offset(), entry);
    rises.headMap(entry.offset(), true).clear();
    if (entry.value() == null && tombstones.add(entry) && tombstones.size() > maxTombstones) {
      Entry oldest = tombstones.remove();
      offsets.remove(oldest.key(), oldest.offset());
      committed.remove(oldest.offset());
    }
  }

  boolean hasAny(long from, long risesFrom) {
    return committed.ceilingKey(from) != null || rises.ceilingKey(risesFrom) != null;
  }

  Routes.Mail since(long from, long risesFrom, FleetFormat format) {
    return new Routes.Mail(format, page(committed, from), page(rises, risesFrom));
  }

  private static List<Entry> page(NavigableMap<Long, Entry> entries, long from) {
    return entries.tailMap(from).values().stream().limit(MAX_PAGE).toList();
  }
}
