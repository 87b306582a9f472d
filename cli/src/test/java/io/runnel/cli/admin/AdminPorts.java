package io.runnel.cli.admin;

import io.runnel.cli.config.AdminConfig;
import io.runnel.cli.config.Secret;
import io.runnel.scaler.Decisions;
import io.runnel.scaler.Scaler;
import io.runnel.schemas.Finding;
import io.runnel.schemas.log.Events;
import java.io.IOException;
import java.net.InetSocketAddress;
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

  /** The port of a Runnel that is starting. It has one reader or, without a token, nobody. */
  public static AdminServer on(InetSocketAddress address, String readerToken) throws IOException {
    var reader = new AdminConfig.Reader("web", Secret.of(readerToken), List.of());
    return AdminServer.start(
        address,
        null,
        new AdminConfig(readerToken.isEmpty() ? List.of() : List.of(reader), null),
        new Starting());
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
