package io.runnel.cli.config;

import io.runnel.actuator.yaml.Node;
import io.runnel.schemas.Internal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The admin port, apart from its token.
 *
 * @param tls null if the port speaks plain HTTP
 */
@Internal
public record AdminConfig(List<Reader> readers, @Nullable Tls tls) {
  public static final AdminConfig NONE = new AdminConfig(List.of(), null);

  /**
   * Somebody who may look and not touch.
   *
   * @param repositories each an owner or owner/name, in which * stands for any text; empty for all
   */
  public record Reader(String name, Secret token, List<String> repositories) {}

  static AdminConfig read(Node admin, @Nullable Secret adminToken, Values values) {
    List<Reader> readers = new ArrayList<>();
    for (Node item : admin.get("readers").items()) {
      item.only("name", "token", "repositories");
      Node repositories = item.get("repositories");
      if (item.json().has("repositories") && repositories.items().isEmpty()) {
        repositories.problem(
            "is empty. List what the reader may see, or leave it out to show all.");
      }
      Reader reader =
          new Reader(
              values.as(item.get("name").required(), Forms::name, ""),
              values.revocable(item.get("token").required()),
              values.list(repositories, Forms::repositories));
      String token = reader.token().get().strip();
      if (!token.isEmpty()
          && admin.get("token").isPresent()
          && adminToken != null
          && token.equals(adminToken.get())) {
        item.get("token").problem("is also admin.token. Give the reader its own.");
      }
      for (Reader earlier : readers) {
        if (earlier.name().equalsIgnoreCase(reader.name())) {
          item.get("name").problem("names " + reader.name() + " again. List each reader once.");
        } else if (!token.isEmpty() && token.equals(earlier.token().get().strip())) {
          item.get("token")
              .problem("is also the token of " + earlier.name() + ". Give each reader its own.");
        }
      }
      readers.add(reader);
    }
    return new AdminConfig(readers, Tls.read(admin.get("tls"), values));
  }
}
