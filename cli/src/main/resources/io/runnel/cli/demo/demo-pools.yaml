# The demo's cluster: two pools that serve one scale set, four of ARC's pools whose labels overlap,
# and a classic pool that needs no ARC.
---
apiVersion: v1
kind: Namespace
metadata: {name: ci}
---
apiVersion: runnel.io/v1alpha1
kind: RunnerPool
metadata: {name: spot, namespace: ci}
spec:
  organization: acme
  scaleSet: {name: builders}
  priority: 1
  maxRunners: 2
  scaleDownDelay: 0s
  template: {}
---
apiVersion: runnel.io/v1alpha1
kind: RunnerPool
metadata: {name: on-demand, namespace: ci}
spec:
  organization: acme
  scaleSet: {name: builders}
  maxRunners: 8
  scaleDownDelay: 0s
  template: {}
---
apiVersion: actions.summerwind.dev/v1alpha1
kind: HorizontalRunnerAutoscaler
metadata: {name: build-small, namespace: ci}
spec:
  minReplicas: 1
  maxReplicas: 5
  scaleDownDelaySecondsAfterScaleOut: 0
  scaleTargetRef: {name: build-small}
  scaleUpTriggers: [{githubEvent: {workflowJob: {}}, duration: 30m}]
---
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerDeployment
metadata: {name: build-small, namespace: ci}
spec:
  replicas: 1
  template:
    spec:
      organization: acme
      labels: [self-hosted, linux, x64, default, small]
---
apiVersion: actions.summerwind.dev/v1alpha1
kind: HorizontalRunnerAutoscaler
metadata: {name: build-medium, namespace: ci}
spec:
  minReplicas: 0
  maxReplicas: 8
  scaleDownDelaySecondsAfterScaleOut: 0
  scaleTargetRef: {name: build-medium}
  scaleUpTriggers: [{githubEvent: {workflowJob: {}}, duration: 30m}]
---
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerDeployment
metadata: {name: build-medium, namespace: ci}
spec:
  replicas: 0
  template:
    spec:
      organization: acme
      labels: [self-hosted, linux, x64, medium]
---
apiVersion: actions.summerwind.dev/v1alpha1
kind: HorizontalRunnerAutoscaler
metadata: {name: build-large, namespace: ci}
spec:
  minReplicas: 0
  maxReplicas: 8
  scaleDownDelaySecondsAfterScaleOut: 0
  scaleTargetRef: {name: build-large}
  scaleUpTriggers: [{githubEvent: {workflowJob: {}}, duration: 30m}]
---
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerDeployment
metadata: {name: build-large, namespace: ci}
spec:
  replicas: 0
  template:
    spec:
      organization: acme
      labels: [self-hosted, linux, x64, large, docker]
---
apiVersion: actions.summerwind.dev/v1alpha1
kind: HorizontalRunnerAutoscaler
metadata: {name: build-arm, namespace: ci}
spec:
  minReplicas: 0
  maxReplicas: 16
  scaleDownDelaySecondsAfterScaleOut: 0
  scaleTargetRef: {name: build-arm}
  scaleUpTriggers: [{githubEvent: {workflowJob: {}}, duration: 30m}]
---
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerDeployment
metadata: {name: build-arm, namespace: ci}
spec:
  replicas: 0
  template:
    spec:
      organization: acme
      labels: [self-hosted, linux, arm64, small, medium]
---
apiVersion: runnel.io/v1alpha1
kind: RunnerPool
metadata: {name: gpu, namespace: ci}
spec:
  organization: acme
  labels: [x64, gpu, cuda]
  maxRunners: 2
  scaleDownDelay: 0s
  template:
    spec:
      containers:
        - name: runner
          image: ghcr.io/actions/actions-runner:latest
