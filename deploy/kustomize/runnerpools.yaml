# Written by deploy/render from deploy/crds. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: runnerpools.runnel.io
  annotations:
    # Deleting the CRD deletes every pool, so no tool may do it in passing.
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: runnel.io
  scope: Namespaced
  names:
    kind: RunnerPool
    listKind: RunnerPoolList
    plural: runnerpools
    singular: runnerpool
    categories: [runnel]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Desired, type: integer, jsonPath: .status.desired}
        - {name: Observed, type: integer, jsonPath: .status.observed}
        - {name: Running, type: integer, jsonPath: .status.running}
        - {name: Reserved, type: integer, jsonPath: .status.reserved}
        - {name: Max, type: integer, jsonPath: .spec.maxRunners}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: State, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Fleet, type: string, jsonPath: .status.fleet, priority: 1}
        - {name: Target, type: string, jsonPath: .status.target, priority: 1}
        - {name: Why, type: string, jsonPath: .status.message, priority: 1}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: Interchangeable GitHub Actions runners, whose number Runnel decides.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            # The spec has no defaults here, so that it stays exactly as Git has it.
            spec:
              type: object
              required: [maxRunners]
              x-kubernetes-validations:
                - rule: has(self.targetRef) != has(self.template)
                  message: needs either targetRef or template, and not both
                - rule: "[has(self.repository), has(self.organization), has(self.enterprise)].filter(it, it).size() <= 1"
                  message: takes only one of repository, organization and enterprise
                - rule: >-
                    has(self.repository) || has(self.organization) || has(self.enterprise) ||
                    (has(self.targetRef) && self.targetRef.kind in ['RunnerDeployment', 'RunnerSet'])
                  message: needs one of repository, organization and enterprise
                - rule: "!has(self.minRunners) || self.minRunners <= self.maxRunners"
                  message: minRunners is above maxRunners; lower it, or raise maxRunners
                - rule: "!has(self.minIdle) || self.minIdle <= self.maxRunners"
                  message: minIdle is above maxRunners; lower it, or raise maxRunners
                - rule: >-
                    has(self.template) ||
                    !(has(self.scaleSet) || has(self.containerMode) || has(self.proxy) || has(self.certificateAuthority))
                  message: scaleSet, containerMode, proxy and certificateAuthority are only for a pool with a template
                - rule: >-
                    !has(self.scaleSet) ||
                    !(has(self.repositories) || has(self.reservationTimeout) || (has(self.impliedLabels) && self.impliedLabels))
                  message: a scale set takes no repositories, no reservationTimeout and no implied labels
              properties:
                fleet:
                  description: The fleet whose jobs it takes. Optional where the namespace has one fleet.
                  type: string
                  maxLength: 253
                repository:
                  description: The repository, as owner/name, at which its runners register.
                  type: string
                  pattern: '^\w[\w.-]{0,99}/[\w.-]{1,100}$'
                organization:
                  description: The organization at which its runners register.
                  type: string
                  pattern: '^\w[\w.-]{0,99}$'
                enterprise:
                  description: The slug of the enterprise at which its runners register.
                  type: string
                  pattern: '^\w[\w.-]{0,99}$'
                group:
                  description: The runner group. Left out, it is the default one.
                  type: string
                  maxLength: 256
                repositories:
                  description: If given, the only repositories (owner/name) whose jobs it is scaled for.
                  type: array
                  maxItems: 1000
                  items: {type: string, pattern: '^\w[\w.-]{0,99}/[\w.-]{1,100}$'}
                labels:
                  description: Its runners' labels, besides self-hosted and the implied system and architecture.
                  type: array
                  maxItems: 100
                  items: {type: string, minLength: 1, maxLength: 256}
                rerun:
                  description: Run a job again if the cluster took its runner away. The fleet's credentials need to write Actions.
                  type: object
                  properties:
                    limit:
                      description: The most re-runs of one workflow run, whoever began them. Default 1.
                      type: integer
                      minimum: 0
                      maximum: 50
                impliedLabels:
                  description: With false, its runners have exactly its labels. Default true, except for a scale set.
                  type: boolean
                scaleSet:
                  description: >-
                    Serve a runner scale set, which needs no webhook. Pools with the same scope, group and
                    set name serve one set, from any number of clusters. The pool's labels are further labels of the set.
                  type: object
                  properties:
                    name:
                      description: What workflows write in runs-on. Default the pool's name.
                      type: string
                      maxLength: 255
                      pattern: '^[^,\s]([^,]*[^,\s])?$'
                containerMode:
                  description: How its runners run a job's containers. Default none.
                  type: string
                  enum: [dind, kubernetes, kubernetes-novolume]
                proxy:
                  description: The proxy that its runners go out through.
                  type: object
                  properties:
                    http:
                      type: object
                      required: [url]
                      properties:
                        url: {type: string, maxLength: 300, pattern: '^https?://[^@/]+/?$'}
                        credentialSecretRef:
                          description: A Secret with the keys username and password.
                          type: string
                          maxLength: 253
                    https:
                      type: object
                      required: [url]
                      properties:
                        url: {type: string, maxLength: 300, pattern: '^https?://[^@/]+/?$'}
                        credentialSecretRef:
                          description: A Secret with the keys username and password.
                          type: string
                          maxLength: 253
                    noProxy: {type: array, items: {type: string}}
                certificateAuthority:
                  description: A private CA that its runners trust, in a ConfigMap of the same namespace.
                  type: object
                  required: [configMap]
                  properties:
                    configMap: {type: string, minLength: 1, maxLength: 253}
                    key: {type: string, maxLength: 253, description: Default ca.crt.}
                maxRunners:
                  description: No runner is created beyond this number.
                  type: integer
                  minimum: 0
                  maximum: 100000
                minRunners:
                  description: The smallest size, busy runners included. Default 0.
                  type: integer
                  minimum: 0
                  maximum: 100000
                minIdle:
                  description: Runners kept warm on top of the jobs. Default 0.
                  type: integer
                  minimum: 0
                  maximum: 100000
                maxRunnersPerRepository:
                  description: The most runners that are created for one repository's jobs.
                  type: integer
                  minimum: 1
                  maximum: 100000
                schedules:
                  description: Other limits for part of the week. The first one that is active wins.
                  type: array
                  maxItems: 100
                  items:
                    type: object
                    required: [start, end]
                    properties:
                      days:
                        description: The days on which it starts, such as Mon or Monday. Default every day.
                        type: array
                        items: {type: string, pattern: '^(?i)(mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}$'}
                      start:
                        description: Local time, such as "09:00".
                        type: string
                        pattern: '^(([01]?\d|2[0-3]):[0-5]\d|24:00)$'
                      end:
                        description: Local time. One that is not after the start lies on the next day.
                        type: string
                        pattern: '^(([01]?\d|2[0-3]):[0-5]\d|24:00)$'
                      timeZone:
                        description: An IANA name, such as Europe/Berlin. Default UTC.
                        type: string
                        maxLength: 100
                      minRunners: {type: integer, minimum: 0, maximum: 100000}
                      maxRunners: {type: integer, minimum: 0, maximum: 100000}
                      minIdle: {type: integer, minimum: 0, maximum: 100000}
                priority:
                  description: Among pools that fit a job, a higher one is filled first. Default 0.
                  type: integer
                  minimum: -1000000
                  maximum: 1000000
                weight:
                  description: Its share of the jobs among otherwise equal pools. Default 1.
                  type: integer
                  minimum: 1
                  maximum: 1000000
                scaleDownDelay:
                  description: How long idle runners are kept after the last rise. Default 60s.
                  x-kubernetes-int-or-string: true
                  maximum: 0
                  minimum: 0
                  pattern: '^(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h|d))+)$'
                reservationTimeout:
                  description: >-
                    Without GitHub credentials, how long a ready runner may stand idle for a queued job
                    before that job is given up. Off by default.
                  x-kubernetes-int-or-string: true
                  maximum: 0
                  minimum: 0
                  pattern: '^(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h|d))+)$'
                costPerHour:
                  description: Of one runner, in any currency, for reports. Default 0.
                  type: number
                  minimum: 0
                draining:
                  description: Take no new jobs and keep no minimum. Running jobs finish.
                  type: boolean
                targetRef:
                  description: What to scale, in the same namespace. An ARC target supplies scope, group and labels.
                  type: object
                  required: [kind, name]
                  properties:
                    apiVersion:
                      type: string
                      enum: [actions.summerwind.dev/v1alpha1, apps/v1]
                    kind:
                      type: string
                      enum: [RunnerDeployment, RunnerSet, Deployment, StatefulSet]
                    name: {type: string, minLength: 1, maxLength: 253}
                template:
                  description: >-
                    A pod template, from which Runnel creates one runner for each job. The runner's
                    container is named runner. {} gives GitHub's own image.
                  type: object
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels: {type: object, additionalProperties: {type: string}}
                        annotations: {type: object, additionalProperties: {type: string}}
                    spec:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              properties:
                observedGeneration: {type: integer, format: int64}
                fleet: {type: string}
                target: {type: string}
                desired: {type: integer, description: The size that the scaler wants.}
                observed: {type: integer, description: Pods that are neither going nor done with their one job.}
                reserved: {type: integer, description: Queued jobs that hold a slot here.}
                running: {type: integer, description: Jobs that run here.}
                reason: {type: string, description: The code of what decided the size.}
                message: {type: string, description: "The same, in words."}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
