# A scale set in each of the forms that import reads.
githubConfigUrl: https://git.example.com/enterprises/acme-inc
githubConfigSecret: {github_token: none}
runnerScaleSetName: Big_Builders
scaleSetLabels: [large, 2204]
labels: {team: 7}
proxy: {https: {url: "http://proxy.example:3128"}, noProxy: [.svc]}
githubServerTLS:
  certificateFrom: {configMapKeyRef: {name: company-ca, key: ca.crt}}
  runnerMountPath: /usr/local/share/ca-certificates/
containerMode:
  type: kubernetes
  kubernetesModeWorkVolumeClaim: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: actions.github.com/v1alpha1
kind: AutoscalingRunnerSet
metadata: {name: plain}
spec:
  githubConfigUrl: https://github.com/acme
  githubConfigSecret: acme-app
  runnerGroup: heavy
  minRunners: 1
  maxRunners: 4
  template:
    metadata: {annotations: {scrape: true}}
    spec:
      containers: [{name: runner, image: runner, env: [{name: NPM_TOKEN, value: none}]}]
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: docker}
spec:
  chartRef: {kind: OCIRepository, name: gha-runner-scale-set}
  valuesFrom: [{kind: Secret, name: login, targetPath: githubConfigSecret.github_app_id}]
  values: {githubConfigUrl: "https://github.com/acme/site", containerMode: {type: dind}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  source:
    chart: gha-runner-scale-set
    helm:
      values: |
        githubConfigUrl: https://github.com/acme/web
        githubConfigSecret: acme-app
      parameters: [{name: maxRunners, value: "3"}]
