# Costly runners that a bare "runs-on: self-hosted" must not start.
# runs-on: gpu-large
apiVersion: runnel.io/v1alpha1
kind: RunnerPool
metadata:
  name: gpu
  namespace: ci
spec:
  organization: acme
  labels: [gpu-large]
  impliedLabels: false
  maxRunners: 2
  template:
    spec:
      containers:
        - name: runner
          resources: {limits: {nvidia.com/gpu: 1}}
