{{- include "runnel.expand" . }}
{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "runnel.metadata" (list $ "") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "runnel.labels" . | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  ingress:
    # An empty list of peers would admit everyone, so the release's own pods are always on it.
    - ports: [{port: admin}]
      from: {{ prepend ($policy.adminFrom | default list) (dict "podSelector" (dict "matchLabels" (include "runnel.labels" . | fromYaml))) | toJson }}
    {{- if include "runnel.takesWebhooks" . }}
    - ports: [{port: webhook}]
      from: {{ $policy.webhookFrom | default list | toJson }}
    {{- end }}
    {{- if include "runnel.servesHub" . }}
    - ports: [{port: hub}]
      from: {{ $policy.hubFrom | default list | toJson }}
    {{- end }}
  {{- with $policy.egress }}
  egress:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
