package io.runnel.cli.admin;

import io.runnel.sandbox.Loopback;
import io.runnel.scaler.Decisions;
import io.runnel.scaler.Scaler;
import io.runnel.schemas.Finding;
import io.runnel.schemas.log.Events;
import java.io.IOException;
import java.util.List;

/** What tests outside this package need of its insides. */
public final class AdminPorts {
  private AdminPorts() {}

  /** Such as "GET /api/v1/fleets/{fleet}/overview". */
  public static List<String> routes() {
    return new Operations(new Starting())
        .routes().stream()
            .map(route -> route.method() + " " + route.path().replaceAll(":(\\w+)", "{$1}"))
            .toList();
  }

  /** A port that is on loopback but guarded as if it were not, of a Runnel that is starting. */
  public static AdminServer guardedBy(String token) throws IOException {
    return AdminServer.listen(Loopback.address(0), new Guard(false, () -> token), new Starting());
  }

  private static final class Starting implements Backend {
    private static final String WHY = "Runnel is starting.";

    @Override
    public List<String> fleets() {
      return List.of("cloud");
    }

    @Override
    public List<String> obstacles() {
      return List.of(WHY);
    }

    @Override
    public String metrics() {
      return "";
    }

    @Override
    public Scaler scaler() {
      throw new Unavailable(WHY);
    }

    @Override
    public Decisions decisions() {
      throw new Unavailable(WHY);
    }

    @Override
    public Events events() {
      throw new Unavailable(WHY);
    }

    @Override
    public List<Finding> findings(List<String> fleets) {
      return List.of();
    }
  }
}
