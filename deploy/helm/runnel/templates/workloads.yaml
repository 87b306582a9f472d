{{- include "runnel.expand" . }}
{{- range $part := include "runnel.parts" . | fromJsonArray }}
{{- $whole := eq $part "allInOne" }}
{{- $roles := ternary (list "ingest" "scaler" "actuator") (list $part) $whole }}
{{- $suffix := ternary "" (printf "-%s" $part) $whole }}
{{- $pod := mergeOverwrite (deepCopy $.Values.pod) (get $.Values $part) }}
{{- $given := include "runnel.given" (list $ $part) | fromJson }}
{{- $replicas := ternary 1 $pod.replicas $whole | int }}
{{- $selector := include "runnel.selector" (list $ $part) }}
{{- $actuator := has "actuator" $roles }}
{{- $webhooks := and (has "ingest" $roles) (include "runnel.takesWebhooks" $) }}
{{- $hub := and (has "ingest" $roles) (include "runnel.servesHub" $) }}
{{- $stateful := has "scaler" $roles }}
{{- $archive := and $stateful (include "runnel.archiveDirectory" $) }}
---
apiVersion: apps/v1
kind: {{ ternary "StatefulSet" "Deployment" $stateful }}
metadata:
  {{- include "runnel.metadata" (list $ $suffix) | nindent 2 }}
spec:
  replicas: {{ $replicas }}
  {{- if $stateful }}
  serviceName: {{ include "runnel.name" $ }}-pods
  podManagementPolicy: Parallel
  {{- end }}
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (fromYaml $selector) ($pod.labels | default dict) | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "runnel.io/config" ($given.config | sha256sum | trunc 16)) ($pod.annotations | default dict) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "runnel.serviceAccount" $ }}
      # Only the actuator talks to Kubernetes.
      automountServiceAccountToken: {{ $actuator }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      {{- range $key := list "securityContext" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $pod $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- if gt $replicas 1 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- $selector | nindent 14 }}
      {{- end }}
      containers:
        - name: runnel
          {{- with $.Values.image }}
          image: {{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            - run
            - --roles={{ join "," $roles }}
            - --data-dir=/data
            - --admin-addr=:8080
            {{- if $webhooks }}
            - --webhook-addr=:8000
            {{- end }}
            {{- if $hub }}
            - --hub-addr=:8001
            {{- end }}
            {{- with $.Values.hub }}
            {{- if .url }}
            - --hub={{ .url }}
            - --hub-token-file=/secrets/hub/token
            {{- with .caKey }}
            - --hub-ca-file=/secrets/hub/{{ . }}
            {{- end }}
            {{- with .namespaces }}
            - --hub-namespaces={{ join "," . }}
            {{- end }}
            {{- end }}
            {{- end }}
            - --log-format={{ $.Values.logFormat }}
            {{- if and $actuator $.Values.cluster }}
            - --cluster={{ $.Values.cluster }}
            {{- end }}
            {{- if and $actuator $.Values.adoptHras }}
            - --adopt-hras
            {{- end }}
            {{- if $stateful }}
            {{- range $.Values.setAside }}
            - --set-aside={{ . }}
            {{- end }}
            {{- end }}
            {{- if $.Values.dryRun }}
            - --dry-run
            {{- end }}
          env:
            # A variable, so that `kubectl exec POD -- runnel status` finds the admin token.
            - name: RUNNEL_CONFIG
              value: /etc/runnel/runnel.yaml
            {{- with $given.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: admin, containerPort: 8080}
            {{- if $webhooks }}
            - {name: webhook, containerPort: 8000}
            {{- end }}
            {{- if $hub }}
            - {name: hub, containerPort: 8001}
            {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: admin{{ if ($.Values.config.admin).tls }}, scheme: HTTPS{{ end }}}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: admin{{ if ($.Values.config.admin).tls }}, scheme: HTTPS{{ end }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: admin{{ if ($.Values.config.admin).tls }}, scheme: HTTPS{{ end }}}
            periodSeconds: 3
            timeoutSeconds: 3
          {{- if and $webhooks (not $whole) }}
          # GitHub does not retry, so the Service must drop this pod before it stops listening.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          {{- end }}
          resources:
            {{- toYaml $pod.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/runnel, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if $stateful }}
            - {name: data, mountPath: /data}
            {{- end }}
            {{- with $archive }}
            - {name: archive, mountPath: {{ quote . }}}
            {{- end }}
            {{- range $folder, $secret := $given.secrets }}
            - {name: secret-{{ $folder }}, mountPath: /secrets/{{ $folder }}, readOnly: true}
            {{- end }}
            {{- with $pod.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        {{- with $pod.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        - name: config
          configMap: {name: {{ include "runnel.name" $ }}{{ include "runnel.configSuffix" (list $ $part) }}}
        - name: tmp
          emptyDir: {}
        {{- if $archive }}
        - name: archive
          persistentVolumeClaim: {claimName: {{ $.Values.archive.existingClaim | default (printf "%s-archive" (include "runnel.name" $)) | quote }}}
        {{- end }}
        {{- range $folder, $secret := $given.secrets }}
        - name: secret-{{ $folder }}
          secret:
            secretName: {{ quote $secret.name }}
            {{- with $secret.keys }}
            items:
              {{- range . }}
              - {key: {{ quote . }}, path: {{ quote . }}}
              {{- end }}
            {{- end }}
        {{- end }}
  {{- if $stateful }}
  # The API server adds apiVersion and kind, which GitOps tools would see as drift.
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $pod.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ $pod.storage.size }}}
  {{- end }}
{{- if gt $replicas 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "runnel.metadata" (list $ $suffix) | nindent 2 }}
spec:
  maxUnavailable: 1
  # While Kafka is down no pod is ready, and that must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
{{- end }}
{{- end }}
