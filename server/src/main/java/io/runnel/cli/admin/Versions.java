package io.runnel.cli.admin;

import io.runnel.cli.api.Releases;
import io.runnel.cli.api.Releases.ProcessInfo;
import io.runnel.schemas.Finding;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.log.Member;
import io.runnel.schemas.wire.Wire;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says which releases serve a fleet, and what each older one costs it. */
final class Versions {
  private Versions() {}

  static Releases of(FleetFormat format, List<Member> members) {
    return new Releases(
        format.format(),
        format.waitingFor().isEmpty() ? null : format.waitingFor(),
        members.stream()
            .map(
                it ->
                    new ProcessInfo(
                        it.name(), it.roles(), it.version(), it.heardAt(), heldBackBy(it, format)))
            .toList());
  }

  static List<Finding> findings(String fleet, Releases releases) {
    List<Finding> findings = new ArrayList<>();
    for (ProcessInfo process : releases.processes()) {
      String subject = "fleet " + fleet + ": " + process.name();
      String runs =
          "It runs %s of release %s"
              .formatted(String.join(", ", process.roles()), process.version());
      findings.add(
          process.holdsBack() == null
              ? Finding.ok(subject, runs + ".")
              : Finding.warning(
                  subject,
                  runs + ", and holds back " + process.holdsBack() + ".",
                  process.version().equals(Member.SILENT_RELEASE)
                      ? "Upgrade it."
                      : "Once you will not roll back, start it without --max-format, and with the newest schemas in the registry."));
    }
    return findings;
  }

  private static @Nullable String heldBackBy(Member member, FleetFormat fleet) {
    if (member.format() >= Wire.FORMAT) {
      return null;
    } else if (member.roles().contains("scaler")) {
      return fleet.format() > member.format()
          ? null
          : "format 2, and with it the replacement of suspect runners, the revival of lost jobs and the refusal of a deposed actuator";
    }
    return member.roles().contains("actuator")
        ? "the replacement of suspect runners in its cluster, and the kubelet's reasons"
        : null;
  }
}
