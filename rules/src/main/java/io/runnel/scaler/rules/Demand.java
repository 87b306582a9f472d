package io.runnel.scaler.rules;

import io.runnel.schemas.JobFacts;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** All that decides which pools match a job. */
record Demand(
    String repository, boolean publicRepository, @Nullable String enterprise, List<String> labels) {
  static Demand of(JobFacts facts) {
    return new Demand(
        repositoryOf(facts), facts.publicRepository(), facts.enterprise(), facts.labels());
  }

  static String repositoryOf(JobFacts facts) {
    return lower(facts.repository());
  }

  static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  String owner() {
    return repository.substring(0, Math.max(0, repository.indexOf('/')));
  }
}
