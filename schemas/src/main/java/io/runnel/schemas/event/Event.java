package io.runnel.schemas.event;

import io.runnel.schemas.Doc;

@Doc("An input to the rules. Its key is the fleet and its time is the log's append time.")
public record Event(Input input) {
  /** Everything that can change a decision. */
  public sealed interface Input
      permits JobUpdate,
          ClusterReport,
          GroupsListed,
          Drain,
          Settings,
          Rejections,
          Tick,
          Upgrade,
          SetMessage,
          SetSession,
          ListenerStarted,
          Checkpoint,
          RerunAnswer {}
}
