package io.runnel.schemas.log;

import static java.time.Duration.ofMinutes;
import static java.util.Objects.requireNonNull;

import io.runnel.schemas.Internal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * A process that serves a fleet. It travels as JSON, so that every release reads every other's.
 *
 * @param format the newest that it reads or, for a scaler, that it lets a fleet be raised to
 */
@Internal
public record Member(String name, List<String> roles, String version, int format, Instant heardAt) {
  /** The one release whose processes do not announce themselves. */
  public static final String SILENT_RELEASE = "0.1.0";

  /** How often a process announces itself. */
  public static final Duration ANNOUNCED_EVERY = ofMinutes(1);

  private static final int MAX_BYTES = 1_000;

  public Member {
    requireNonNull(name);
    requireNonNull(version);
    requireNonNull(heardAt);
    roles = List.copyOf(roles);
  }

  /** One that is known only by what it writes, or by its place in a consumer group. */
  public static Member unannounced(String name, String role, Instant at) {
    return new Member(name, List.of(role), SILENT_RELEASE, 1, at);
  }

  /** Empty for what a foreign producer wrote. */
  public static Optional<Member> parse(byte @Nullable [] json) {
    try {
      return json == null || json.length > MAX_BYTES
          ? Optional.empty()
          : Optional.ofNullable(JsonMapper.shared().readValue(json, Member.class));
    } catch (JacksonException e) {
      return Optional.empty();
    }
  }

  public byte[] json() {
    return JsonMapper.shared().writeValueAsBytes(this);
  }

  public Member at(Instant heard) {
    return new Member(name, roles, version, format, heard);
  }

  /** Whether it has missed two announcements. */
  public boolean isGoneAt(Instant now) {
    return heardAt.plus(ANNOUNCED_EVERY.multipliedBy(5).dividedBy(2)).isBefore(now);
  }
}
