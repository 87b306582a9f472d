package io.runnel.schemas.state;

import io.runnel.schemas.Doc;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Since;
import io.runnel.schemas.command.Command.Work;
import io.runnel.schemas.event.ClusterReport.RunnerReport;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

@Doc("A runner that an actuator reported. One that went without a known job is kept for a day.")
public record Runner(
    RunnerReport report,
    @Doc("The actuator's session that last reported it.") long session,
    @Doc("When its phase or its work last changed.") Instant since,
    Work work,
    @Since(2)
        @Doc("Its last job, if that was lost or did not succeed: news of the pod is news of it.")
        @Nullable Job ended)
    implements Stored.Entry {

  public Runner(RunnerReport report, long session, Instant since, Work work) {
    this(report, session, since, work, null);
  }

  @Override
  public String key() {
    return "runner/" + pool() + "/" + name();
  }

  public PoolId pool() {
    return report.pool();
  }

  public String name() {
    return report.name();
  }

  public RunnerPhase phase() {
    return report.phase();
  }
}
