# Each alert has an entry under its name in docs/runbook.md.
# Every scaler replica gives the same gauges, hence max.
groups:
  - name: runnel
    rules:
      - alert: RunnelScalerAbsent
        expr: absent(runnel_jobs)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Runnel scaler is up and level with its log, so no pool changes size.
          runbook: docs/runbook.md#runnelscalerabsent
      - alert: RunnelActuatorHolding
        expr: max by (namespace, job, fleet) (runnel_actuator_holding) == 1
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: The actuator gets no answer for fleet {{ $labels.fleet }}, so its pools keep their sizes.
          runbook: docs/runbook.md#runnelactuatorholding
      # The log never forgets a cluster, so this ends after a day.
      - alert: RunnelClusterSilent
        expr: min by (namespace, job, fleet, cluster) (runnel_cluster_heartbeat_age_seconds) > 120 < 86400
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The actuator of cluster {{ $labels.cluster }} has stopped reporting.
          runbook: docs/runbook.md#runnelclustersilent
      - alert: RunnelStalled
        expr: max by (namespace, job, role) (runnel_stalled) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.role }} role has stopped at a record in a format newer than it reads, or at a full heap.
          runbook: docs/runbook.md#runnelstalled
      # The scaler knows of every set, so this also fires when no ingest runs.
      - alert: RunnelScaleSetSilent
        expr: >-
          max by (namespace, fleet, set) (runnel_set_contested) == 0
          unless min by (namespace, fleet, set) (runnel_set_silence_seconds) < 180
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Nothing is heard from the scale set {{ $labels.set }}, so its new jobs get no runner.
          runbook: docs/runbook.md#runnelscalesetsilent
      - alert: RunnelScaleSetContested
        expr: max by (namespace, fleet, set) (runnel_set_contested) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Another listener has the session of the scale set {{ $labels.set }}.
          runbook: docs/runbook.md#runnelscalesetcontested
      - alert: RunnelScaleSetMiscounted
        expr: max by (namespace, fleet, set) (runnel_set_miscounted_jobs) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: GitHub counts {{ $value }} jobs for the scale set {{ $labels.set }} that it gives to no runner.
          runbook: docs/runbook.md#runnelscalesetmiscounted
      - alert: RunnelWebhooksNotStored
        expr: sum by (namespace, job, fleet) (rate(runnel_webhook_deliveries_total{status="503"}[5m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Webhooks for fleet {{ $labels.fleet }} cannot be stored.
          runbook: docs/runbook.md#runnelwebhooksnotstored
      - alert: RunnelWebhooksRejected
        expr: >-
          sum by (namespace, job, fleet) (rate(runnel_webhook_deliveries_total{status=~"4.."}[10m]))
          / sum by (namespace, job, fleet) (rate(runnel_webhook_deliveries_total[10m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over a tenth of the webhooks for fleet {{ $labels.fleet }} are rejected.
          runbook: docs/runbook.md#runnelwebhooksrejected
      # Nights are quiet, so silence counts only if polls find jobs, or a week ago that hour was busy.
      - alert: RunnelHookSilent
        expr: >-
          min by (namespace, fleet) (runnel_last_delivery_age_seconds) > 3600
          and (
            sum by (namespace, fleet) (increase(runnel_ingest_updates_total{source="poll"}[1h])) > 0
            or max by (namespace, fleet) (max_over_time(runnel_last_delivery_age_seconds[1h] offset 1w)) < 900
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No delivery has reached fleet {{ $labels.fleet }} for an hour in which some were to be expected.
          runbook: docs/runbook.md#runnelhooksilent
      - alert: RunnelPullsFailing
        expr: sum by (namespace, job, fleet) (rate(runnel_ingest_failures_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Pulls or other calls to GitHub for fleet {{ $labels.fleet }} keep failing.
          runbook: docs/runbook.md#runnelpullsfailing
      - alert: RunnelScalerBehind
        expr: min by (namespace, job, fleet) (runnel_scaler_lag_events) > 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} events of fleet {{ $labels.fleet }} await a decision."
          runbook: docs/runbook.md#runnelscalerbehind
      - alert: RunnelJobsWaiting
        expr: max by (namespace, job, fleet, state) (runnel_oldest_queued_job_age_seconds{state!="unmatched"}) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A job of fleet {{ $labels.fleet }} has waited over 15 minutes ({{ $labels.state }}).
          runbook: docs/runbook.md#runneljobswaiting
      - alert: RunnelJobLimitNear
        expr: max by (namespace, job, fleet) (sum without (state) (runnel_jobs) / runnel_job_limit) >= 0.5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Fleet {{ $labels.fleet }} holds {{ $value | humanizePercentage }} of its limit of jobs.
          runbook: docs/runbook.md#runneljoblimitnear
      - alert: RunnelPoolTroubled
        expr: max by (namespace, job, fleet, pool) (runnel_pool_troubled) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Something keeps pool {{ $labels.pool }} from growing.
          runbook: docs/runbook.md#runnelpooltroubled
      - alert: RunnelRecordSetAside
        expr: sum by (namespace, job, fleet) (increase(runnel_records_set_aside_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: An event of fleet {{ $labels.fleet }} could not be decided, and was set aside.
          runbook: docs/runbook.md#runnelrecordsetaside
      # A reason's series starts at 1, in which increase() sees no rise.
      - alert: RunnelClockLeapt
        expr: >-
          sum by (namespace, job, fleet) (
            increase(runnel_decisions_total{reason="clock_leapt"}[1h]) > 0
            or (runnel_decisions_total{reason="clock_leapt"}
              unless last_over_time(runnel_decisions_total{reason="clock_leapt"}[1d] offset 1h))
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: The time in the log of fleet {{ $labels.fleet }} leapt by over 10 minutes.
          runbook: docs/runbook.md#runnelclockleapt
      - alert: RunnelDiskFilling
        expr: min by (namespace, job, disk) (runnel_disk_days_left) < 14
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: At its pace so far, the disk of the {{ $labels.disk }} is full within 14 days.
          runbook: docs/runbook.md#runneldiskfilling
      - alert: RunnelHistoryStalled
        expr: max by (namespace, job) (runnel_history_stalled) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The log is no longer archived or trimmed, so it only grows.
          runbook: docs/runbook.md#runnelhistorystalled
      - alert: RunnelGitHubQuotaLow
        expr: min by (namespace, job, fleet, credential) (runnel_github_quota_remaining / runnel_github_quota_limit) < 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Fleet {{ $labels.fleet }} has less than a tenth of GitHub's rate limit left.
          runbook: docs/runbook.md#runnelgithubquotalow
