{{/*
What the pods of one part are given, as JSON with config, env and secrets: (list $ "scaler").
Only ingest gets the webhook secrets and the hub's, be they in the configuration, a variable or a mounted Secret.
Only the scaler gets the readers' tokens.
A secret is {name} if it is mounted whole, and {name, keys} otherwise.
*/}}
{{- define "runnel.given" -}}
{{- $ := first . -}}
{{- $own := get $.Values (last .) -}}
{{- $config := deepCopy $.Values.config -}}
{{- $env := (mergeOverwrite (deepCopy $.Values.pod) $own).env | default list -}}
{{- $withheld := list -}}
{{- if has (last .) (list "scaler" "actuator") -}}
  {{- $withheld = list "${GITHUB_WEBHOOK_SECRET_TOKEN}" -}}
  {{- $withheld = append $withheld (toJson $config.hub) -}}
  {{- $_ := unset $config "hub" -}}
  {{- range $config.fleets -}}
    {{- $withheld = concat $withheld (.webhookSecrets | default list) -}}
    {{- $_ := unset . "webhookSecrets" -}}
  {{- end -}}
{{- end -}}
{{- if and (has (last .) (list "ingest" "actuator")) ($config.admin).readers -}}
  {{- $withheld = append $withheld (toJson $config.admin.readers) -}}
  {{- $_ := unset $config.admin "readers" -}}
{{- end -}}
{{- $withheld = join " " $withheld -}}

{{- $kept := list -}}
{{- range $env -}}
  {{- $reference := printf "${%s}" .name -}}
  {{- $used := or (contains $reference (toJson $config)) (contains (printf "$(%s)" .name) (toJson $env)) -}}
  {{- if or $used (not (contains $reference $withheld)) -}}
    {{- $kept = append $kept . -}}
  {{- end -}}
{{- end -}}

{{/* Other Secrets stay whole, since a file in one may name another file, as a JAAS entry does a keytab. */}}
{{- $secrets := dict -}}
{{- $needs := toJson (list $config $kept) -}}
{{- range $folder, $name := $.Values.secrets -}}
  {{- $path := printf "/secrets/%s/" $folder -}}
  {{- if contains $path $withheld -}}
    {{- $keys := list -}}
    {{- range regexFindAll (printf "%s[-._a-zA-Z0-9]+" $path) $needs -1 -}}
      {{- $keys = append $keys (trimPrefix $path .) -}}
    {{- end -}}
    {{- if $keys -}}
      {{- $_ := set $secrets $folder (dict "name" $name "keys" ($keys | uniq | sortAlpha)) -}}
    {{- end -}}
  {{- else -}}
    {{- $_ := set $secrets $folder (dict "name" $name) -}}
  {{- end -}}
{{- end -}}
{{- range $folder, $name := $own.secrets -}}
  {{- $_ := set $secrets $folder (dict "name" $name) -}}
{{- end -}}
{{ toJson (dict "config" (toYaml $config) "env" $kept "secrets" $secrets) }}
{{- end }}

{{/* What follows the release's name in the name of a part's ConfigMap: (list $ "scaler"). */}}
{{- define "runnel.configSuffix" -}}
{{- if and (eq (first .).Values.shape "distributed") (ne (last .) "ingest") }}-{{ last . }}{{ end -}}
{{- end }}
