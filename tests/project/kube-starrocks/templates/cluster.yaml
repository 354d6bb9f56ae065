apiVersion: starrocks.com/v1
kind: StarRocksCluster
metadata:
  name: kube-starrocks
  namespace: {{ .Release.Namespace }}
spec:
{{- range $key, $it := dict "starRocksFeSpec" .Values.starrocks.starrocksFESpec "starRocksBeSpec" .Values.starrocks.starrocksBeSpec }}
{{- $folder := eq $it.storageSpec.name "fe" | ternary "meta" "storage" }}
  {{ $key }}:
    image: {{ $it.image.repository }}:{{ required "a tag is needed" $it.image.tag }}
    replicas: {{ $it.replicas }}
    storageVolumes:
    - name: {{ $it.storageSpec.name }}-{{ $folder }}
      mountPath: /opt/starrocks/{{ $it.storageSpec.name }}/{{ $folder }}
      storageSize: {{ $it.storageSpec.storageSize }}
{{- end }}
