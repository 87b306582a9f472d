package io.runnel.cli.api;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobReferenceTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://github.com/acme/app/actions/runs/5/job/77",
        "https://github.com/acme/app/actions/runs/5/job/77?pr=3#step:4:1",
        "git.example.com/acme/app/actions/runs/5/attempts/2/job/77/",
        "https://api.github.com/repos/acme/app/actions/jobs/77",
        "https://github.com/acme/app/runs/77?check_suite_focus=true",
        "https://github.com/acme/app/pull/3/checks?check_run_id=77"
      })
  void aJobIsKnownByAnyOfItsAddresses(String url) {
    assertThat(JobReference.parse(url)).isEqualTo(new JobReference(77, "acme/app", false));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://github.com/acme/app/actions/runs/5",
        " https://github.com/acme/app/actions/runs/5/attempts/2\n",
        "https://github.com/acme/app/actions/runs/5?pr=3"
      })
  void aRunIsKnownByItsAddress(String url) {
    assertThat(JobReference.parse(url)).isEqualTo(new JobReference(5, "acme/app", true));
  }
}
