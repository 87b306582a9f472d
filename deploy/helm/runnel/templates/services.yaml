{{- include "runnel.expand" . }}
{{- $alone := eq .Values.shape "allInOne" }}
# Every pod, ready or not: for scraping, and to name a StatefulSet's pods.
apiVersion: v1
kind: Service
metadata:
  {{- include "runnel.metadata" (list $ "-pods") | nindent 2 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "runnel.labels" . | nindent 4 }}
  ports:
    - {name: admin, port: 8080, targetPort: admin}
{{- if ne .Values.shape "actuator" }}
---
# The API and the dashboard.
apiVersion: v1
kind: Service
metadata:
  {{- include "runnel.metadata" (list $ "") | nindent 2 }}
spec:
  selector:
    {{- include "runnel.selector" (list $ "scaler") | nindent 4 }}
  ports:
    - {name: admin, port: 8080, targetPort: admin}
{{- end }}
{{- $open := dict }}
{{- if include "runnel.takesWebhooks" . }}{{ $_ := set $open "webhook" .Values.service }}{{ end }}
{{- if include "runnel.servesHub" . }}{{ $_ := set $open "hub" .Values.hub.service }}{{ end }}
{{- range $port, $service := $open }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "runnel.metadata" (list $ (printf "-%s" $port)) | nindent 2 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .type }}
  {{- if $alone }}
  # The one pod can store webhooks even while its actuator is not ready.
  publishNotReadyAddresses: true
  {{- end }}
  {{- with .loadBalancerSourceRanges }}
  loadBalancerSourceRanges: {{ toJson . }}
  {{- end }}
  selector:
    {{- include "runnel.selector" (list $ "ingest") | nindent 4 }}
  ports:
    - {name: {{ $port }}, port: {{ .port }}, targetPort: {{ $port }}}
{{- end }}
