# For `promtool test rules`.
rule_files: [../../../../deploy/helm/runnel/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: One stalled replica alerts until it goes on
    interval: 1m
    input_series:
      - {series: 'runnel_stalled{role="scaler", pod="a"}', values: 0x4 1x9 0x9}
      - {series: 'runnel_stalled{role="scaler", pod="b"}', values: 0x24}
      - {series: 'runnel_stalled{role="actuator", pod="c"}', values: 0x24}
    alert_rule_test:
      - {alertname: RunnelStalled, eval_time: 4m}
      - alertname: RunnelStalled
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, role: scaler}
            exp_annotations:
              summary: The scaler role has stopped at a record in a format newer than it reads, or at a full heap.
              runbook: docs/runbook.md#runnelstalled
      - {alertname: RunnelStalled, eval_time: 16m}

  - name: The jobs of all states count towards the limit, and those of two replicas once
    interval: 1m
    input_series:
      - {series: 'runnel_jobs{fleet="cloud", state="backlog", pod="a"}', values: 20x9 40x9}
      - {series: 'runnel_jobs{fleet="cloud", state="backlog", pod="b"}', values: 20x9 40x9}
      - {series: 'runnel_jobs{fleet="cloud", state="running", pod="a"}', values: 20x19}
      - {series: 'runnel_job_limit{fleet="cloud", pod="a"}', values: 100x19}
      - {series: 'runnel_job_limit{fleet="cloud", pod="b"}', values: 100x19}
    alert_rule_test:
      - {alertname: RunnelJobLimitNear, eval_time: 9m}
      - alertname: RunnelJobLimitNear
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, fleet: cloud}
            exp_annotations:
              summary: Fleet cloud holds 60% of its limit of jobs.
              runbook: docs/runbook.md#runneljoblimitnear

  - name: A disk with few days left and a stalled history alert, and an unknown or endless forecast does not
    interval: 1m
    input_series:
      - {series: 'runnel_disk_days_left{disk="log", pod="a"}', values: 20x39 13x60}
      - {series: 'runnel_disk_days_left{disk="log", pod="b"}', values: NaN+0x100}
      - {series: 'runnel_disk_days_left{disk="archive", pod="a"}', values: Inf+0x100}
      - {series: 'runnel_history_stalled{pod="a"}', values: 0x39 1x60}
    alert_rule_test:
      - {alertname: RunnelDiskFilling, eval_time: 39m}
      - {alertname: RunnelHistoryStalled, eval_time: 39m}
      - alertname: RunnelDiskFilling
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: warning, disk: log}
            exp_annotations:
              summary: At its pace so far, the disk of the log is full within 14 days.
              runbook: docs/runbook.md#runneldiskfilling
      - alertname: RunnelHistoryStalled
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The log is no longer archived or trimmed, so it only grows.
              runbook: docs/runbook.md#runnelhistorystalled

  - name: The first leap and a later one alert for an hour each, and a gap in the scrapes does not
    interval: 1m
    input_series:
      - {series: 'runnel_decisions_total{fleet="cloud", reason="clock_leapt"}', values: _x10 1x89 _x20 1x79 2x90}
      - {series: 'runnel_decisions_total{fleet="cloud", reason="scaled_down"}', values: 1+1x290}
    alert_rule_test:
      - {alertname: RunnelClockLeapt, eval_time: 9m}
      - alertname: RunnelClockLeapt
        eval_time: 11m
        exp_alerts: &leapt
          - exp_labels: {severity: warning, fleet: cloud}
            exp_annotations:
              summary: The time in the log of fleet cloud leapt by over 10 minutes.
              runbook: docs/runbook.md#runnelclockleapt
      - {alertname: RunnelClockLeapt, eval_time: 75m}
      - {alertname: RunnelClockLeapt, eval_time: 175m}
      - {alertname: RunnelClockLeapt, eval_time: 202m, exp_alerts: *leapt}
      - {alertname: RunnelClockLeapt, eval_time: 265m}

  - name: A set alerts when its polls stop or its listener is gone, and as contested when another has it
    interval: 1m
    input_series:
      - {series: 'runnel_set_contested{fleet="cloud", set="acme/deaf"}', values: 0x40}
      - {series: 'runnel_set_silence_seconds{fleet="cloud", set="acme/deaf"}', values: 20x4 80+60x9 20x30}
      - {series: 'runnel_set_contested{fleet="cloud", set="acme/alone"}', values: 0x40}
      - {series: 'runnel_set_silence_seconds{fleet="cloud", set="acme/alone"}', values: 20x20 stale}
      - {series: 'runnel_set_contested{fleet="cloud", set="acme/arc"}', values: 1x40}
      - {series: 'runnel_set_silence_seconds{fleet="cloud", set="acme/arc"}', values: 0+60x40}
      - {series: 'runnel_set_miscounted_jobs{fleet="cloud", set="acme/deaf"}', values: 15x40}
    alert_rule_test:
      - {alertname: RunnelScaleSetSilent, eval_time: 6m}
      - alertname: RunnelScaleSetSilent
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, fleet: cloud, set: acme/deaf}
            exp_annotations:
              summary: Nothing is heard from the scale set acme/deaf, so its new jobs get no runner.
              runbook: docs/runbook.md#runnelscalesetsilent
      - alertname: RunnelScaleSetSilent
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical, fleet: cloud, set: acme/alone}
            exp_annotations:
              summary: Nothing is heard from the scale set acme/alone, so its new jobs get no runner.
              runbook: docs/runbook.md#runnelscalesetsilent
      - {alertname: RunnelScaleSetContested, eval_time: 5m}
      - alertname: RunnelScaleSetContested
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, fleet: cloud, set: acme/arc}
            exp_annotations:
              summary: Another listener has the session of the scale set acme/arc.
              runbook: docs/runbook.md#runnelscalesetcontested
      - alertname: RunnelScaleSetMiscounted
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, fleet: cloud, set: acme/deaf}
            exp_annotations:
              summary: GitHub counts 15 jobs for the scale set acme/deaf that it gives to no runner.
              runbook: docs/runbook.md#runnelscalesetmiscounted

  - name: A silent hook alerts if polls find jobs, and a quiet night does not
    interval: 1m
    input_series:
      - {series: 'runnel_last_delivery_age_seconds{fleet="broken"}', values: 0+60x90}
      - {series: 'runnel_ingest_updates_total{fleet="broken", source="poll"}', values: 0+1x90}
      - {series: 'runnel_last_delivery_age_seconds{fleet="asleep"}', values: 0+60x90}
    alert_rule_test:
      - {alertname: RunnelHookSilent, eval_time: 60m}
      - alertname: RunnelHookSilent
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: warning, fleet: broken}
            exp_annotations:
              summary: No delivery has reached fleet broken for an hour in which some were to be expected.
              runbook: docs/runbook.md#runnelhooksilent

  - name: Pulls that keep failing alert, and one failure does not
    interval: 1m
    input_series:
      - {series: 'runnel_ingest_failures_total{fleet="broken"}', values: 0+2x30}
      - {series: 'runnel_ingest_failures_total{fleet="once"}', values: 0x15 1x15}
    alert_rule_test:
      - alertname: RunnelPullsFailing
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning, fleet: broken}
            exp_annotations:
              summary: Pulls or other calls to GitHub for fleet broken keep failing.
              runbook: docs/runbook.md#runnelpullsfailing
