package io.runnel.github;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a fleet signs in. Secrets are asked for on every call, so a rotated one counts at once. */
public sealed interface Credentials {
  /** A personal access token, classic or fine-grained. */
  record Token(Supplier<String> token) implements Credentials {
    @Override
    public String toString() {
      return "a token";
    }
  }

  /**
   * A GitHub App.
   *
   * @param id its App id, or its client id, which Enterprise Server takes from 3.18
   * @param privateKey PEM, in PKCS#1 or PKCS#8
   * @param installationId null to discover each owner's installation
   */
  record App(String id, Supplier<String> privateKey, @Nullable Long installationId)
      implements Credentials {
    /** Throws an IllegalArgumentException, fit to show the user, if the key cannot be used. */
    public void checkKey() {
      var unused = AppJwt.readKey(privateKey.get());
    }

    @Override
    public String toString() {
      return "App " + id;
    }
  }

  /**
   * Credentials that differ by the owner of what is asked for.
   *
   * @param others for every owner that no entry names; null if there are none for them
   */
  record ByOwner(List<Entry> entries, @Nullable Credentials others) implements Credentials {
    /** An owner is an organization, a user, or {@code enterprises/NAME}. */
    public record Entry(List<String> owners, Credentials credentials) {
      @Override
      public String toString() {
        return credentials + " for " + String.join(" and ", owners);
      }
    }

    @Override
    public String toString() {
      return Stream.concat(Stream.ofNullable(others), entries.stream())
          .map(Object::toString)
          .collect(Collectors.joining(", "));
    }
  }
}
