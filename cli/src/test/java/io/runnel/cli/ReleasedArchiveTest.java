package io.runnel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.audit.history.Archive;
import io.runnel.cli.api.Json;
import io.runnel.cli.released.Promises;
import io.runnel.schemas.wire.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The code of 0.1.0 wrote every-reason.avro, of a simulated fleet and a scripted one, and
 * every-reason.jsonl has what its commands said of it.
 */
class ReleasedArchiveTest {
  private static final Path FIXTURES =
      Offer.ROOT.resolve("audit/src/test/resources/fixtures/0.1.0");
  private static final Path ARCHIVE = FIXTURES.resolve("every-reason.avro");
  private static final List<String> HEADS =
      List.of(
          "9fafd1c665c9a41e6dd63867ebab7b97d41ab441d2c11c100558fd3536b48a23",
          "08c391b3dec717f1473f412b28a04438dd10422649295f6d6dc10e92b8d3384c");

  @Test
  void itHoldsEveryKindAndEveryReasonOfItsRelease() throws IOException {
    Set<String> held = new HashSet<>();
    new Archive(List.of(ARCHIVE))
        .read(
            entry -> {
              var changes =
                  entry.decisions().stream()
                      .flatMap(raw -> Wire.DECISION.decode(raw.value()).changes().stream())
                      .toList();
              changes.forEach(
                  change -> held.addAll(List.of(change.reason().name(), kindOf(change))));
              if (changes.stream()
                  .noneMatch(change -> change.reason().code().equals("set_aside"))) {
                held.add(kindOf(Wire.EVENT.decode(entry.event().value()).input()));
              }
            },
            share -> {});
    Promises released = Offer.CLASSES.in(Offer.RELEASES.resolve("0.1.0"));

    assertThat(released.subjectsWith("is schemas.event.Event$Input")).hasSize(7).isSubsetOf(held);
    assertThat(released.subjectsWith("is schemas.decision.Change")).hasSize(5).isSubsetOf(held);
    assertThat(
            released.factsOf("schemas.Reason").stream()
                .filter(fact -> fact.matches("static [A-Z_]+: .*") && !fact.contains("UNKNOWN"))
                .map(fact -> fact.split("[ :]", -1)[1]))
        .hasSize(56)
        .isSubsetOf(held);
  }

  @Test
  void itVerifiesUpToTheHeadsThatItsReleasePrinted() {
    JsonNode verification =
        answerTo("replay --verify --anchor " + String.join(" --anchor ", HEADS))
            .get("verification");

    assertThat(verification.get("verified").asBoolean()).isTrue();
    assertThat(verification.get("fleets").valueStream().map(fleet -> fleet.get("head").asString()))
        .isEqualTo(HEADS);
  }

  @Test
  void reportAndExplainTellTheSameStory() throws IOException {
    assertThat(Files.readAllLines(FIXTURES.resolve("every-reason.jsonl")))
        .isNotEmpty()
        .map(Json.MAPPER::readTree)
        .allSatisfy(
            told -> {
              String command = told.get("command").asString();
              JsonNode answer = answerTo(command);
              JsonNode released = told.get("answer");
              if (command.startsWith("report")) {
                assertThat(answer.at("/total/cost").asDouble())
                    .isPositive()
                    .isLessThan(released.at("/total/cost").asDouble());
                answer = withoutIdleTime(answer);
                released = withoutIdleTime(released);
              }
              assertThat(values("", answer)).as(command).containsAll(values("", released).toList());
            });
  }

  /** That release also billed the pods that had no node, and sorted its rows by cost. */
  private static JsonNode withoutIdleTime(JsonNode report) {
    ObjectNode rows = Json.MAPPER.createObjectNode().set("query", report.get("query"));
    Stream.concat(report.get("rows").valueStream(), Stream.of(report.get("total")))
        .filter(row -> row.get("jobs").asInt() > 0)
        .forEach(
            row ->
                rows.set(
                    row.get("name").asString(),
                    ((ObjectNode) row).without(List.of("idleMinutes", "cost"))));
    return rows;
  }

  /** Each value with its place, so that an answer may gain fields, but a list no items. */
  private static Stream<String> values(String place, JsonNode node) {
    if (node.isObject()) {
      return node.propertyStream()
          .flatMap(field -> values(place + "/" + field.getKey(), field.getValue()));
    } else if (node.isArray()) {
      return Stream.concat(
          Stream.of(place + " has " + node.size()),
          Stream.iterate(0, i -> i < node.size(), i -> i + 1)
              .flatMap(i -> values(place + "/" + i, node.get(i))));
    }
    return Stream.of(place + " is " + node);
  }

  private static JsonNode answerTo(String command) {
    Shell.Result result = new Shell().run(command + " --json --from " + ARCHIVE);
    assertThat(result.exitCode()).as("%s: %s%s", command, result.out(), result.err()).isZero();
    return result.json();
  }

  private static String kindOf(Object part) {
    return part.getClass().getName().substring("io.runnel.".length());
  }
}
