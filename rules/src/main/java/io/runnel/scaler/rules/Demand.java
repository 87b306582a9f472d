package io.runnel.scaler.rules;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.SetId;
import io.runnel.schemas.state.Job;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** All that decides which pools match a job. */
record Demand(
    String repository,
    boolean publicRepository,
    @Nullable String enterprise,
    List<String> labels,
    @Nullable SetId set) {

  static Demand of(Job job) {
    JobFacts facts = job.facts();
    return new Demand(
        repositoryOf(facts),
        facts.publicRepository(),
        facts.enterprise(),
        facts.labels(),
        setOf(job));
  }

  static @Nullable SetId setOf(Job job) {
    return job.assignment() == null ? null : job.assignment().set();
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
