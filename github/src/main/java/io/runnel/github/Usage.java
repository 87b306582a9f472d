package io.runnel.github;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import java.util.function.Supplier;

/** A fleet's calls and quota, as metrics. */
record Usage(String fleet, MeterRegistry meters) {
  /** The outcome is an HTTP status, "failed" with no answer, or "deferred" if it was never sent. */
  void count(Call call, String outcome) {
    count(call.operation(), outcome);
  }

  void count(String operation, String outcome) {
    meters
        .counter("runnel_github_calls", "fleet", fleet, "operation", operation, "outcome", outcome)
        .increment();
  }

  void watch(String credential, Supplier<Optional<Quota>> quota) {
    gauge("runnel_github_quota_remaining", credential, () -> quota.get().map(Quota::remaining));
    gauge("runnel_github_quota_limit", credential, () -> quota.get().map(Quota::limit));
  }

  private void gauge(String name, String credential, Supplier<Optional<Long>> value) {
    Gauge.builder(name, () -> value.get().map(Long::doubleValue).orElse(Double.NaN))
        .tags("fleet", fleet, "credential", credential)
        .register(meters);
  }
}
