package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.cli.Runnel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The two ways to get Runnel, each used outside this checkout. */
@Order(4)
class DistributionTest {
  @TempDir Path dir;

  @Test
  void theArchiveRunsTheDemo() throws Exception {
    String version = Runnel.class.getPackage().getImplementationVersion();
    if (version == null) {
      throw Program.missing("Runnel has not been packaged in this build. Run mvn verify.");
    }
    Path folder = Files.createDirectory(dir.resolve("a folder"));
    Program.find("tar", "install tar")
        .in(folder)
        .output("xzf", Testbed.ROOT.resolve("cli/target/runnel-" + version + ".tar.gz"));
    Path home = folder.resolve("runnel-" + version);
    Program runnel =
        Program.at(Files.createSymbolicLink(dir.resolve("runnel"), home.resolve("bin/runnel")))
            .in(dir);

    assertThat(runnel.output("--version")).isEqualTo("runnel " + version + "\n");
    assertDemoPlays(runnel);
    assertThat(
            Program.find("bash", "install bash")
                .output(
                    "-c",
                    ". \"$0\"; COMP_WORDS=(runnel rele); COMP_CWORD=1; COMP_LINE='runnel rele'; _complete_runnel; echo \"${COMPREPLY[@]}\"",
                    home.resolve("completion.bash")))
        .isEqualTo("release\n");
    List<String> listed =
        JsonMapper.shared()
            .readTree(home.resolve("sbom.cdx.json"))
            .path("components")
            .valueStream()
            .map(
                component ->
                    component.path("name").asString() + "-" + component.path("version").asString())
            .toList();
    assertThat(home.resolve("lib").toFile().list())
        .hasSizeGreaterThan(50)
        .allMatch(
            jar -> jar.startsWith("runnel-cli-") || listed.stream().anyMatch(jar::startsWith),
            "is in the SBOM");
  }

  @Test
  void aFreshCloneBuildsAndRunsTheDemo() throws Exception {
    if (!Files.exists(Testbed.ROOT.resolve(".git"))) {
      throw Program.missing("This is no Git checkout, so it cannot be cloned.");
    }
    // Copied, not cloned, so that what is not yet committed is tested too.
    for (String file :
        Program.find("git", "install git")
            .output(
                "-c", "safe.directory=*", "ls-files", "--cached", "--others", "--exclude-standard")
            .lines()
            .toList()) {
      if (Files.exists(Testbed.ROOT.resolve(file))) {
        Files.createDirectories(dir.resolve(file).getParent());
        Files.copy(
            Testbed.ROOT.resolve(file), dir.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
      }
    }
    // Maven needs the developer's settings and proxies.
    Program runnel = Program.at(dir.resolve("runnel")).in(dir);
    for (var variable : System.getenv().entrySet()) {
      if (variable.getKey().matches("HOME|MAVEN_.*|JAVA_TOOL_OPTIONS")) {
        runnel = runnel.with(variable.getKey(), variable.getValue());
      }
    }

    assertDemoPlays(runnel);
    assertThat(dir.resolve("cli/target")).isDirectoryNotContaining("glob:**.tar.gz");
  }

  private static void assertDemoPlays(Program runnel) {
    JsonNode outcome = JsonMapper.shared().readTree(runnel.output("demo", "--once", "--json"));

    assertThat(outcome.path("jobs"))
        .as("three on a scale set, six on ARC's pools, and one on a classic pool")
        .hasSize(10);
    assertThat(outcome.path("pools"))
        .isNotEmpty()
        .allMatch(pool -> pool.path("desired").equals(pool.path("minRunners")));
  }
}
