package io.runnel.cli.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.pool.PoolFiles;
import io.runnel.actuator.yaml.Problems;
import io.runnel.actuator.yaml.YamlFile;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Lets the fuzzer reach what import makes of its input, which is private to this package. */
public final class FuzzedImport {
  private FuzzedImport() {}

  /** Either there are problems, or each pool that is printed is valid. */
  public static void read(Path file, byte[] piped) {
    Problems problems = new Problems();
    Inputs inputs =
        Inputs.read(
            List.of(file),
            new ByteArrayInputStream(piped),
            new Inputs.HelmFlags(null, "ci"),
            problems,
            new Problems());
    if (!problems.isEmpty()) {
      assertThat(problems.list()).noneMatch(it -> it.file().isEmpty() || it.message().isEmpty());
      return;
    }
    var installation =
        new Installation(
            inputs.sets().stream().map(ImportedSet::needs).toList(), inputs.objects(), null);
    YAMLMapper.shared().writeValueAsString(installation.values());
    for (ImportedSet set : inputs.sets()) {
      String printed = YAMLMapper.shared().writeValueAsString(set.manifest().json());
      PoolFiles again = PoolFiles.of(YamlFile.parse("printed", printed, problems));
      assertThat(problems.list()).isEmpty();
      assertThat(again.problems()).isEmpty();
      assertThat(again.pools())
          .singleElement()
          .extracting(it -> it.spec())
          .isEqualTo(set.pool().spec());
    }
  }
}
