package io.runnel.schemas.log;

import io.runnel.schemas.wire.Wire;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The topics under one prefix. A fleet has the same partition number in each. */
public enum Topic {
  /** Keyed by fleet. The log's append time is the only clock that the rules have. */
  EVENTS,
  /** Keyed by fleet, and stamped with the fleet's time, by which explain finds a decision. */
  DECISIONS,
  /** Keyed by fleet, a slash and the order's key. */
  COMMANDS,
  /** Keyed by fleet. */
  REQUESTS,
  /** Keyed by fleet, a slash and the hook. */
  CURSORS;

  /** On a command: the offset of the event that caused it, in decimal digits. */
  public static final String EVENT_HEADER = "runnel.event";

  public Wire<?> wire() {
    return switch (this) {
      case EVENTS -> Wire.EVENT;
      case DECISIONS -> Wire.DECISION;
      case COMMANDS -> Wire.COMMAND;
      case REQUESTS -> Wire.REQUEST;
      case CURSORS -> Wire.CURSOR;
    };
  }

  /** The settings without which Runnel would be wrong. */
  Map<String, String> required() {
    return switch (this) {
      case EVENTS -> Map.of("cleanup.policy", "delete", "message.timestamp.type", "LogAppendTime");
      case DECISIONS -> Map.of("cleanup.policy", "delete", "message.timestamp.type", "CreateTime");
      case COMMANDS, CURSORS -> Map.of("cleanup.policy", "compact");
      case REQUESTS -> Map.of();
    };
  }

  /** The keys of the settings that only save time or space, and that a broker may refuse. */
  Set<String> tuning() {
    return switch (this) {
      case EVENTS, DECISIONS -> Set.of();
      case COMMANDS, CURSORS -> WantedTopic.SEGMENTS;
      case REQUESTS -> Set.of("retention.ms");
    };
  }

  /** The settings that the topic is created with. */
  public SortedMap<String, String> settings() {
    SortedMap<String, String> settings = new TreeMap<>(required());
    settings.putAll(
        switch (this) {
          case EVENTS, DECISIONS -> Map.of("retention.ms", "-1", "retention.bytes", "-1");
          // Only closed segments are compacted, and these topics are read whole at each start.
          case COMMANDS, CURSORS ->
              Map.of("segment.ms", "3600000", "segment.bytes", WantedTopic.SMALL_SEGMENT_BYTES);
          case REQUESTS -> Map.of("retention.ms", "3600000");
        });
    return settings;
  }
}
