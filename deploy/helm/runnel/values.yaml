# Whom the pools serve: https://github.com/ORGANIZATION, .../OWNER/REPOSITORY or .../enterprises/NAME.
githubConfigUrl: ""
# An existing Secret with ARC's keys: github_token, or github_app_id and github_app_private_key. It goes to the
# first of config.fleets. Outside the distributed shape, Runnel then makes its own admin token.
githubConfigSecret: ""
# Scale sets, as NAME: the spec of a RunnerPool, which may also have a namespace (default: the release's).
# maxRunners is 10 unless given, and scaleSet and template are empty.
pools: {}

hub:
  # To join a hub: its URL, and an existing Secret whose key "token" has this cluster's token. Set cluster too.
  url: ""
  secret: ""
  # The key of that Secret with the certificate of a private CA, if the hub needs one.
  caKey: ""
  # Namespaces to serve besides the release's and those of pools.
  namespaces: []
  # To be a hub: these two are made if config.hub.clusters lists a cluster.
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
# Of one that holds a webhook secret or a hub's token, the scaler and the actuator get only the other keys that config or env names.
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

# Closes Runnel's pods to all but these peers, which are written as in a NetworkPolicy.
networkPolicy:
  enabled: false
  # Such as Prometheus. Probes, kubectl exec and port-forward need no entry.
  adminFrom: []
  # Anyone, while the list is empty.
  webhookFrom: []
  hubFrom: []
  # Rules for outbound traffic, which is free while there are none. Runnel needs DNS, the API server, and GitHub,
  # Kafka or its hub.
  egress: []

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
  volumes: []
  volumeMounts: []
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
  # This pod has the only broker, so Karpenter should not move it to save a node.
  annotations: {karpenter.sh/do-not-disrupt: "true"}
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
