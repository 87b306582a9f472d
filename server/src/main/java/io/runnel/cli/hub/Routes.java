package io.runnel.cli.hub;

import io.runnel.actuator.ServedFleet;
import io.runnel.actuator.link.Feed;
import io.runnel.schemas.Timing;
import io.runnel.schemas.log.FleetFormat;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the two ends say to each other. Either ignores the fields that it does not know. */
final class Routes {
  static final String ROOT = "/hub/v1/";

  /** GET gives {@link Settings}. */
  static final String SETTINGS = "settings";

  /** GET, with the offsets "from" and "risesFrom", gives {@link Mail} as soon as there is some. */
  static final String COMMANDS = "commands";

  /** POST takes a report as it will stand in the log, and answers once it is durable. */
  static final String REPORTS = "reports";

  /** POST takes an {@link Errand.Request}. */
  static final String RUNNERS = "runners";

  /** On each request: the name that the token is for. */
  static final String CLUSTER = "Runnel-Cluster";

  /** On each request: the process's name. */
  static final String PROCESS = "Runnel-Process";

  /** On each request and each answer. It also tells a hub's answer from a proxy's. */
  static final String VERSION = "Runnel-Version";

  /** On each request: the newest format that the actuator reads. */
  static final String FORMAT = "Runnel-Format";

  /** What a name or a version in a header may look like. */
  static final String WORD = "[\\w.+-]{1,100}";

  /** Well below the 60 seconds after which an Ingress cuts an idle connection. */
  static final Duration POLL_HELD = Duration.ofSeconds(20);

  record Settings(
      String topicPrefix, Timing timing, boolean dryRun, List<String> scopes, List<Fleet> fleets) {}

  record Fleet(String name, List<ServedFleet.Namespace> namespaces, boolean credentials) {}

  /** Offsets are Kafka's, so the next poll may go to any replica. */
  record Mail(FleetFormat format, List<Feed.Entry> committed, List<Feed.Entry> rises) {}

  /**
   * The body of any answer but a success.
   *
   * @param github the status with which GitHub failed; null if the hub itself refuses
   */
  record Problem(String error, @Nullable Integer github, @Nullable Instant retryAt) {}

  private Routes() {}

  static String of(String fleet, String route) {
    return "fleets/" + fleet + "/" + route;
  }
}
