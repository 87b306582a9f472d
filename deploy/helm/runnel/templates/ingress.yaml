{{- include "runnel.expand" . }}
{{- if and .Values.ingress.enabled (not (include "runnel.takesWebhooks" .)) }}
  {{- fail "ingress.enabled is true, but this release takes no webhooks. Give a fleet webhookSecrets, in a shape with ingest." }}
{{- end }}
{{- if and .Values.hub.ingress.enabled (not (include "runnel.servesHub" .)) }}
  {{- fail "hub.ingress.enabled is true, but no cluster may join. List them under config.hub.clusters, in a shape with ingest." }}
{{- end }}
{{- range $port, $ingress := dict "webhook" .Values.ingress "hub" .Values.hub.ingress }}
{{- if .enabled }}
{{- $value := eq $port "hub" | ternary "hub.ingress" "ingress" }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "runnel.metadata" (list $ (printf "-%s" $port)) | nindent 2 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - hosts: [{{ quote .host }}]
      secretName: {{ quote .tlsSecret }}
  {{- end }}
  rules:
    - host: {{ required (printf "%s.enabled is true, so set %s.host." $value $value) .host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "runnel.name" $ }}-{{ $port }}
                port: {name: {{ $port }}}
{{- end }}
{{- end }}
