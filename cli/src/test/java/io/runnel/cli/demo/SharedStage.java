package io.runnel.cli.demo;

import io.runnel.cli.run.Plan;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Timing;
import java.net.URI;

/** Lends the demo's stage to the tests of other packages. */
public final class SharedStage implements AutoCloseable {
  private final DemoStage stage = new DemoStage();
  public final StandInGitHub github = stage.github;

  public Plan plan(Timing timing) {
    return stage.plan(timing);
  }

  public void deliverTo(URI webhook) {
    stage.deliverTo(webhook);
  }

  public void apply(String manifests) {
    stage.cluster.apply("ci", manifests);
  }

  public StandInKubelet kubelet() {
    return stage.kubelet;
  }

  public void sendWebhooks(boolean on) {
    stage.hook.active(on);
  }

  @Override
  public void close() {
    stage.close();
  }
}
