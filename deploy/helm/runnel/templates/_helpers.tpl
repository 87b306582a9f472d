{{/* Short enough for a StatefulSet's revision label after the longest suffix. */}}
{{- define "runnel.name" -}}
{{- $name := ternary .Release.Name (printf "%s-runnel" .Release.Name) (contains "runnel" .Release.Name) -}}
{{- if gt (len $name) 43 -}}
{{ trunc 34 $name | trimSuffix "-" }}-{{ sha256sum $name | trunc 8 }}
{{- else -}}
{{ $name }}
{{- end -}}
{{- end }}

{{- define "runnel.labels" -}}
app.kubernetes.io/name: runnel
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The name, namespace and labels of an object: (list $ "-suffix"). */}}
{{- define "runnel.metadata" -}}
{{- $ := first . -}}
name: {{ include "runnel.name" $ }}{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "runnel.labels" $ | nindent 2 }}
{{- end }}

{{/* The workloads of the shape, as JSON. Each has a section of its name in the values. */}}
{{- define "runnel.parts" -}}
{{ eq .Values.shape "distributed" | ternary (list "ingest" "scaler" "actuator") (list .Values.shape) | toJson }}
{{- end }}

{{/* Selects the pods that run a role: (list $ "ingest"). */}}
{{- define "runnel.selector" -}}
{{- $ := first . -}}
{{ include "runnel.labels" $ }}
app.kubernetes.io/component: {{ eq $.Values.shape "allInOne" | ternary "all-in-one" (last .) }}
{{- end }}

{{- define "runnel.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (include "runnel.name" .) }}
{{- end }}

{{/* Not empty if Runnel will open its webhook port. Without fleets, the secret is a variable. */}}
{{- define "runnel.takesWebhooks" -}}
{{- if ne .Values.shape "actuator" -}}
{{- range .Values.config.fleets }}{{ if .webhookSecrets }}yes{{ end }}{{ else }}yes{{ end -}}
{{- end -}}
{{- end }}

{{/* Where this release's scalers archive the log, if they do. */}}
{{- define "runnel.archiveDirectory" -}}
{{- if ne .Values.shape "actuator" }}{{ (((.Values.config).history).archive).directory | default "" }}{{ end -}}
{{- end }}

{{- define "runnel.servesHub" -}}
{{- if and (ne .Values.shape "actuator") (dig "hub" "clusters" list .Values.config) }}yes{{ end -}}
{{- end }}

{{/* The namespaces that Runnel will watch, as JSON. None stands for all. */}}
{{- define "runnel.namespaces" -}}
{{- $names := ternary .Values.hub.namespaces list (not (empty .Values.hub.url)) -}}
{{- $all := false -}}
{{- range .Values.config.fleets -}}
  {{- range .namespaces -}}
    {{- if kindIs "map" . }}{{ $names = append $names .name }}{{ else }}{{ $names = append $names . }}{{ end -}}
  {{- else -}}
    {{- $all = true -}}
  {{- end -}}
{{- end -}}
{{ ternary list ($names | uniq | sortAlpha) $all | toJson }}
{{- end }}
