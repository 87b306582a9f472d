{{- include "runnel.expand" . }}
{{- $external := dig "kafka" "bootstrapServers" "" .Values.config }}
{{- if and (ne .Values.shape "allInOne") (not $external) (not .Values.hub.url) }}
  {{- fail (printf "shape %s has no broker of its own. Set config.kafka.bootstrapServers, or hub.url to join a hub." .Values.shape) }}
{{- end }}
{{- if and $external (not .Values.cluster) }}
  {{- fail "Other clusters may share your Kafka, so this one needs a name. Set cluster." }}
{{- end }}
{{- range $part := include "runnel.parts" . | fromJsonArray }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "runnel.metadata" (list $ (include "runnel.configSuffix" (list $ $part))) | nindent 2 }}
data:
  runnel.yaml: |
    {{- (include "runnel.given" (list $ $part) | fromJson).config | nindent 4 }}
{{- end }}
