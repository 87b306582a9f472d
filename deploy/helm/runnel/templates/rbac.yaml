{{- include "runnel.expand" . }}
{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "runnel.serviceAccount" . }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "runnel.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- if .Values.rbac.create }}
{{- include "runnel.grant" (list $ "lease" .Release.Namespace) }}
{{- range include "runnel.namespaces" . | fromJsonArray | default (list "") }}
{{- include "runnel.grant" (list $ "pool" .) }}
{{- end }}
{{- if and .Values.rbac.readNodes (not .Values.dryRun) }}
{{- include "runnel.grant" (list $ "node" "") }}
{{- end }}
{{- end }}
