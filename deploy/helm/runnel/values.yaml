# allInOne:    one pod with every role, and the embedded broker on a volume.
# distributed: ingest, scaler and actuator apart and replicated, on your Kafka.
# actuator:    only an actuator, which adds this cluster to a Runnel that runs elsewhere.
shape: allInOne

# This cluster's name in pool ids. Required on your own Kafka; otherwise "local".
cluster: ""
# Treat ARC's HorizontalRunnerAutoscalers as pools.
adoptHras: false
# Decide and record, but write nothing. The ServiceAccount is then read-only.
dryRun: false
logFormat: text
# Events at which the scaler has stalled and which no Runnel wrote, as "PARTITION:OFFSET". See the runbook.
setAside: []

image:
  repository: runnel
  # The chart's appVersion if empty. A digest overrules it.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Runnel's configuration file. If every fleet lists its namespaces, Runnel gets a Role in each of
# them, and otherwise a ClusterRole.
config:
  admin:
    token: ${file:/secrets/runnel/admin_token}
  fleets:
    - name: default
      webhookSecrets:
        - ${file:/secrets/runnel/github_webhook_secret_token}

# Existing Secrets, as FOLDER: SECRET. Each is mounted at /secrets/FOLDER. The chart creates none.
# Of one that holds a webhook secret, the scaler and the actuator get only the other keys that config or env names.
secrets:
  runnel: runnel

# The scalers' volume at config.history.archive.directory, if that is set. It outlives the release.
archive:
  # A claim of yours, in place of one that the chart makes. Several scalers need ReadWriteMany.
  existingClaim: ""
  storage: {size: 50Gi, className: ""}

rbac:
  create: true
  # Turn off the kinds of pool that you do not use.
  pools:
    # RunnerPools with a template: pods, their Secrets, a ConfigMap and a disruption budget.
    template: true
    # The account and Role of a pool in a Kubernetes container mode. Kubernetes lets Runnel grant only
    # what it may do itself, so this also lets Runnel read Secrets and run commands in pods.
    containerHooks: false
    # HRAs, RunnerDeployments and RunnerSets.
    arc: true
    # Deployments and StatefulSets.
    workload: true
  # Lets Runnel clear the Secrets of a stuck ARC pod in containerMode: kubernetes.
  arcLinkedSecrets: false
  # A ClusterRole to get nodes, which proves that a stuck pod's node has gone.
  readNodes: true

serviceAccount:
  create: true
  # The release's name if empty.
  name: ""
  annotations: {}

# For the webhook port. Neither is made if no fleet has webhookSecrets.
service:
  type: ClusterIP
  port: 80
  annotations: {}
  loadBalancerSourceRanges: []
ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  annotations: {}

# The first two need the Prometheus Operator, and the third Grafana's dashboard sidecar.
monitoring:
  serviceMonitor: false
  alerts: false
  dashboard: false
  labels: {}

# For every pod. Each of the four sections below can overrule any of these, and add to secrets.
pod:
  annotations: {}
  labels: {}
  env: []
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  # The heap is limited to 512 MB. Raise both with a JAVA_OPTS of -Xmx... in env.
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 1Gi}

allInOne:
  storage: {size: 20Gi, className: ""}
  resources:
    requests: {cpu: 250m, memory: 768Mi}
    limits: {memory: 1536Mi}
ingest:
  replicas: 2
scaler:
  replicas: 2
  storage: {size: 5Gi, className: ""}
actuator:
  replicas: 2
