package io.runnel.actuator.yaml;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class YamlFileTest {
  private final Problems problems = new Problems();

  private List<Node> parse(String text) {
    return YamlFile.parse("f.yaml", text, problems);
  }

  private List<String> said() {
    return problems.list().stream().map(Problem::toString).toList();
  }

  @Test
  void everyWrongValueIsReportedWithItsLine() {
    Node root = parse("name: [a]\ncount: many\nwait: 5\nnested:\n  colur: red\n").get(0);

    root.get("name").text();
    root.get("count").integer(0, 9);
    root.get("wait").duration();
    root.get("nested").only("colour", "size").get("size").required();

    assertThat(said())
        .containsExactly(
            "f.yaml:1: name is a list, but must be a single value.",
            "f.yaml:2: count is \"many\", but must be a whole number from 0 to 9.",
            "f.yaml:3: wait is wrong: \"5\" is not a duration. Write a number and a unit, such as 30s or 1h30m.",
            "f.yaml:4: nested.size is required.",
            "f.yaml:5: nested.colur is not a known key. Did you mean colour?");
  }

  @Test
  void textThatLooksLikeANumberStaysAsWritten() {
    assertThat(parse("[22.10, 007, 1e3, 42, no]").get(0).items())
        .extracting(Node::text)
        .containsExactly("22.10", "007", "1e3", "42", "no");
  }

  @Test
  void aWrittenKeyBeatsAMergedOneWhereverItStands() {
    Node merged = parse("base: &b {x: 1, y: 1}\nboth: {x: 2, <<: *b}").get(0).get("both");

    assertThat(merged.json()).hasToString("{\"x\":2,\"y\":1}");
    assertThat(said()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a: 1~a: 2 | f.yaml:2: The key a is repeated",
        "a: 1~token: \"hunter2~b: 2 | f.yaml:3: This is not valid YAML",
        "a: &a [*a] | f.yaml:1: This alias names no anchor",
        "a: 1~b: {{ .Values.b }} | f.yaml:2: A key must be a single value",
        "a: 1~b: x\7x | f.yaml:2: The character U+0007"
      })
  void aSyntaxErrorHasItsLineAndQuotesNoValue(String lines, String expected) {
    parse(lines.replace('~', '\n'));

    assertThat(said()).singleElement().asString().startsWith(expected).doesNotContain("hunter2");
  }

  @Test
  void anAliasBombIsRefused() {
    StringBuilder bomb = new StringBuilder("a0: &a0 [x, x]\n");
    for (int i = 1; i < 60; i++) {
      bomb.append("a%d: &a%<d [*a%d, *a%<d]\n".formatted(i, i - 1));
    }

    assertThat(parse(bomb.toString())).isEmpty();
    assertThat(said()).singleElement().asString().contains("more than 1000000 values");
  }

  @Test
  void deepNestingIsRefused() {
    assertThat(parse("[".repeat(100_000))).isEmpty();
    assertThat(said()).containsExactly("f.yaml:1: Values are nested more than 100 deep.");
  }

  @Test
  void aFileThatIsMissingOrNotTextSaysSo(@TempDir Path folder) throws IOException {
    YamlFile.read(folder.resolve("absent"), problems);
    YamlFile.read(Files.write(folder.resolve("binary"), new byte[] {-61, 40}), problems);

    assertThat(problems.list())
        .extracting(Problem::message)
        .containsExactly(
            "There is no such file.", "The file is not text in UTF-8 or UTF-16. Save it as UTF-8.");
  }
}
