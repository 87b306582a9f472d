package io.runnel.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.runnel.cli.api.Json;
import io.runnel.cli.released.Promises;
import io.runnel.cli.released.PublicClasses;
import io.runnel.cli.released.Settings;
import io.runnel.schemas.Internal;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** A program written against a release keeps working. See docs/releases.md. */
public class ReleasedOfferTest {
  @TempDir static Path scratch;

  @BeforeAll
  static void freezeIfAsked() throws Exception {
    String version = System.getProperty("runnel.freeze");
    if (version != null) {
      Offer.freeze(Offer.RELEASES.resolve(version), scratch);
    }
  }

  @ParameterizedTest
  @EnumSource
  void nothingThatWasReleasedIsGone(Offer offer) throws Exception {
    Promises today = offer.today(scratch);

    try (Stream<Path> folders = Files.list(Offer.RELEASES)) {
      assertThat(folders.toList())
          .isNotEmpty()
          .allSatisfy(
              release -> {
                assertThat(offer.in(release).lines()).isNotEmpty();
                assertThat(offer.in(release).brokenBy(today))
                    .as("What %s offers must stay; see docs/releases.md", release.getFileName())
                    .isEmpty();
              });
    }
  }

  /** No scrape shows that these are still there, since they appear with what they count. */
  @Test
  void theCountersOfRareThingsAreStillInTheCode() throws Exception {
    StringBuilder code = new StringBuilder();
    for (Class<?> type : PublicClasses.all()) {
      try (InputStream bytes =
          type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
        code.append(new String(bytes.readAllBytes(), ISO_8859_1).replace('.', '_'));
      }
    }

    assertThat(
            List.of(
                "runnel_ingest_updates",
                "runnel_actuator_actions",
                "runnel_actuator_unreadable_commands"))
        .allMatch(name -> code.indexOf(name) >= 0);
  }

  @Test
  void theChartTakesTheKeysOfTheConfigurationAndNoOthers() throws IOException {
    JsonNode schema =
        Json.MAPPER.readTree(
            Path.of(System.getProperty("runnel.root"), "deploy/helm/runnel/values.schema.json"));

    assertThat(keysOf(schema.at("/properties/config"), "", schema))
        .containsExactlyInAnyOrderElementsOf(
            Settings.ofConfiguration(scratch.resolve("keys.yaml")).lines());
  }

  private static Stream<String> keysOf(JsonNode node, String path, JsonNode root) {
    if (node.has("$ref")) {
      return keysOf(root.at(node.get("$ref").asString().substring(1)), path, root);
    } else if (node.has("items")) {
      return keysOf(node.get("items"), path.replaceFirst("\\.$", "[]."), root);
    }
    Stream<String> keys =
        node.has("additionalProperties")
            ? node.path("properties").propertyNames().stream()
            : node.at("/propertyNames/enum").valueStream().map(JsonNode::asString);
    return keys.flatMap(
        key ->
            Stream.concat(
                Stream.of(path + key),
                keysOf(node.path("properties").path(key), path + key + ".", root)));
  }

  @Test
  void aReleaseIsFrozenOnce() throws IOException {
    Path release = Files.createDirectory(scratch.resolve("0.1.0"));

    assertThatThrownBy(() -> Offer.freeze(release, scratch))
        .isInstanceOf(FileAlreadyExistsException.class);
  }

  @Test
  void aChangedSignatureALostSupertypeAndANewAbstractMethodAreNoticed() {
    assertThat(asPort(Released.class).brokenBy(asPort(Careless.class)))
        .containsExactly(
            "Port has lost: is java.io.Serializable",
            "Port has lost: names(): List<String>",
            "Port has lost: send(int): void",
            "Port newly needs flush(): void",
            "Port newly needs names(): List<Object>");
  }

  @Test
  void aMethodMayGainABodyOrMoveUpAndOthersMayJoinIt() {
    assertThat(asPort(Released.class).brokenBy(asPort(Careful.class))).isEmpty();
  }

  @Test
  void whatIsInternalIsNotOffered() {
    assertThat(PublicClasses.of(List.of(Wiring.class, Wiring.Part.class)).lines()).isEmpty();
    assertThat(asPort(Careful.class).factsOf("Port"))
        .contains("flush(): void")
        .doesNotContain("wire(): void");
  }

  /** Gives the samples one name, as if they were releases of one interface. */
  private static Promises asPort(Class<?> sample) {
    List<String> lines = new ArrayList<>(PublicClasses.of(List.of(sample)).lines());
    lines.set(0, "Port");
    return Promises.parse(lines);
  }

  public interface Released extends Serializable {
    List<String> names();

    void send(int count);
  }

  public interface Careless {
    List<Object> names();

    default void send(long count) {}

    void flush();
  }

  public interface Named extends Serializable {
    List<String> names();
  }

  public interface Careful extends Named {
    default void send(int count) {}

    default void flush() {}

    @Internal
    default void wire() {}
  }

  @Internal
  public interface Wiring {
    interface Part {}
  }
}
