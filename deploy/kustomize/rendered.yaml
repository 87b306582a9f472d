# Written by deploy/render from the chart. Do not edit.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: runnel
  namespace: "runnel"
  labels:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "runnel:runnel:pools"
  labels:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
rules:
  - {apiGroups: [runnel.io], resources: [runnerpools], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
  - apiGroups: [actions.summerwind.dev]
    resources: [horizontalrunnerautoscalers, runnerdeployments, runnersets]
    verbs: [list, watch, patch]
  # For doctor, which warns of a scale set that ARC could still delete.
  - {apiGroups: [actions.github.com], resources: [autoscalingrunnersets], verbs: [list]}
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [list, watch]}
  # To refuse a target that something else scales.
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
  - {apiGroups: [runnel.io], resources: [runnerpools/status], verbs: [patch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  # To say why a pod cannot start, or has crashed.
  - {apiGroups: [""], resources: [events], verbs: [list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  # To mark busy pods, and clear those that hang in Terminating.
  - {apiGroups: [""], resources: [pods], verbs: [patch, delete]}
  # To find the anchors of pools that were deleted with jobs running.
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch]}
  - {apiGroups: [actions.summerwind.dev], resources: [runners], verbs: [delete]}
  - {apiGroups: [apps], resources: [deployments/scale, statefulsets/scale], verbs: [patch]}
  - {apiGroups: [""], resources: [secrets], verbs: [list, delete]}
  - {apiGroups: [""], resources: [pods, secrets], verbs: [create]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, create, patch, delete]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch, create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "runnel:runnel:nodes"
  labels:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "runnel:runnel:pools"
  labels:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "runnel:runnel:pools"}
subjects:
  - kind: ServiceAccount
    name: runnel
    namespace: "runnel"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "runnel:runnel:nodes"
  labels:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "runnel:runnel:nodes"}
subjects:
  - kind: ServiceAccount
    name: runnel
    namespace: "runnel"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "runnel:runnel:leases"
  namespace: "runnel"
  labels:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
rules:
  # A Role grants only its own namespace, whose UID tells this cluster from others.
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "runnel:runnel:leases"
  namespace: "runnel"
  labels:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "runnel:runnel:leases"}
subjects:
  - kind: ServiceAccount
    name: runnel
    namespace: "runnel"
---
# Every pod, ready or not: for scraping, and to name a StatefulSet's pods.
apiVersion: v1
kind: Service
metadata:
  name: runnel-pods
  namespace: "runnel"
  labels:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
  ports:
    - {name: admin, port: 8080, targetPort: admin}
---
# The API and the dashboard.
apiVersion: v1
kind: Service
metadata:
  name: runnel
  namespace: "runnel"
  labels:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
spec:
  selector:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
    app.kubernetes.io/component: all-in-one
  ports:
    - {name: admin, port: 8080, targetPort: admin}
---
apiVersion: v1
kind: Service
metadata:
  name: runnel-webhook
  namespace: "runnel"
  labels:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
spec:
  type: ClusterIP
  # The one pod can store webhooks even while its actuator is not ready.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
    app.kubernetes.io/component: all-in-one
  ports:
    - {name: webhook, port: 80, targetPort: webhook}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: runnel
  namespace: "runnel"
  labels:
    app.kubernetes.io/name: runnel
    app.kubernetes.io/instance: "runnel"
spec:
  replicas: 1
  serviceName: runnel-pods
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: runnel
      app.kubernetes.io/instance: "runnel"
      app.kubernetes.io/component: all-in-one
  template:
    metadata:
      labels:
        app.kubernetes.io/component: all-in-one
        app.kubernetes.io/instance: runnel
        app.kubernetes.io/name: runnel
      annotations:
        karpenter.sh/do-not-disrupt: "true"
    spec:
      serviceAccountName: runnel
      # Only the actuator talks to Kubernetes.
      automountServiceAccountToken: true
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: runnel
          image: runnel:0.2.0
          imagePullPolicy: IfNotPresent
          args:
            - run
            - --roles=ingest,scaler,actuator
            - --data-dir=/data
            - --admin-addr=:8080
            - --webhook-addr=:8000
            - --log-format=text
          env:
            # A variable, so that `kubectl exec POD -- runnel status` finds the admin token.
            - name: RUNNEL_CONFIG
              value: /etc/runnel/runnel.yaml
          ports:
            - {name: admin, containerPort: 8080}
            - {name: webhook, containerPort: 8000}
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 3
            timeoutSeconds: 3
          resources:
            limits:
              memory: 1536Mi
            requests:
              cpu: 250m
              memory: 768Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/runnel, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /data}
            - {name: secret-runnel, mountPath: /secrets/runnel, readOnly: true}
      volumes:
        - name: config
          configMap: {name: runnel}
        - name: tmp
          emptyDir: {}
        - name: secret-runnel
          secret:
            secretName: "runnel"
  # The API server adds apiVersion and kind, which GitOps tools would see as drift.
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
