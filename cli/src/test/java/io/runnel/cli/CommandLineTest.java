package io.runnel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.sandbox.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("AddressSelection") // Loopback only.
class CommandLineTest {
  private final Shell shell = new Shell();
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'' | Usage: runnel",
        "stauts | Did you mean: runnel status",
        "run | Fleet default has no way to hear of jobs",
        "run --roles ingest,scalar | scalar",
        "run --webhook-addr 8000 | \"8000\" is not an address",
        "run -webhook-addr=8000 | \"8000\" is not an address",
        "run --roles scaler --kafka kafka | --kafka is wrong: \"kafka\" is not HOST:PORT",
        "run --roles scaler --topic-prefix a/b | --topic-prefix is wrong",
        "run --allow-unsigned --kafka 127.0.0.1:1 | needs --cluster NAME",
        "run --allow-unsigned --cluster a/b | --cluster is wrong",
        "run --allow-unsigned --kubeconfig absent | there is no readable file absent",
        "run --allow-unsigned --dry-run --pools absent.yaml | absent.yaml: There is no such file.",
        "run --config absent.yaml | absent.yaml: There is no such file.",
        "check | Name a file to check",
        "explain | JOB_ID_OR_URL",
        "explain https://github.com/acme/app/actions/runs/5 --from absent.avro | address of a whole run",
        "drain | Give either --cluster NAME or --pool ID",
        "drain --pool linux | is not a pool id",
        "drain --cluster a --timeout 5s | give both",
        "jobs --older-than 5 | is not a duration",
        "status --token-file absent | --token-file is wrong: there is no file absent.",
        "forward --to http://127.0.0.1:1 | There is nothing to forward"
      })
  void wrongUseExitsWithTwoAndSaysWhy(String line, String why) {
    Shell.Result result = shell.run(line);

    assertThat(result.err()).contains(why).doesNotContain("Exception");
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
  }

  @Test
  void aMistypedFlagDoesNotEchoItsSecret() {
    assertThat(shell.run("run --github-tokn hunter2").err())
        .contains("--github-tokn")
        .doesNotContain("hunter2");
    assertThat(shell.run("run --github-tokn=hunter2").err()).doesNotContain("hunter2");
    assertThat(shell.run("run --github-url --github-token=hunter2").err())
        .contains("--github-url")
        .doesNotContain("hunter2");
  }

  @Test
  void aFlagBeatsAVariableWhichBeatsTheFile() throws IOException {
    String run =
        "run --roles scaler --config "
            + Files.writeString(directory.resolve("runnel.yaml"), "kafka: {topicPrefix: file}");
    shell.environment.put("RUNNEL_TOPIC_PREFIX", "variable!");

    assertThat(shell.run(run).err()).contains("\"variable!\" is not a topic prefix");
    assertThat(shell.run(run + " --topic-prefix flag!").err())
        .contains("\"flag!\" is not a topic prefix");
  }

  @Test
  void withNoServerAClientFailsAndDoctorCallsItAFault() {
    shell.environment.put("RUNNEL_SERVER", "127.0.0.1:" + Loopback.freePort());

    Shell.Result status = shell.run("status");
    assertThat(status.exitCode()).isEqualTo(1);
    assertThat(status.err()).contains("Nothing answers at http://127.0.0.1:");

    Shell.Result doctor = shell.run("doctor --json");
    assertThat(doctor.exitCode()).isEqualTo(1);
    assertThat(doctor.json().at("/findings/0/level").asString()).isEqualTo("fault");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--admin-addr", "--webhook-addr", "--embedded-kafka-addr"})
  void aBusyPortIsNamedWithItsFlag(String flag) throws IOException {
    try (var busy = new ServerSocket(0, 1, InetAddress.getByName(Loopback.HOST))) {
      String address = "127.0.0.1:" + busy.getLocalPort();
      Shell.Result result =
          shell.run(
              "run --roles ingest --allow-unsigned --admin-addr 127.0.0.1:0 --webhook-addr 127.0.0.1:0 --embedded-kafka-addr 127.0.0.1:0 --data-dir %s %s %s"
                  .formatted(directory, flag, address));

      assertThat(result.exitCode()).isEqualTo(1);
      assertThat(result.err()).contains("Cannot listen on " + address, flag);
    }
  }
}
