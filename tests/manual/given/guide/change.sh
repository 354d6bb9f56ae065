# shellcheck shell=bash
# The reader's default StorageClass can grow volumes. A default class would reach every test of this control plane, so
# the backends' claims are made here instead, as soon as the page has created their namespace.
kubectl() {
  command kubectl "$@" || return
  [[ $* == "create namespace scaling" ]] || return 0
  local ordinal
  {
    echo '{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: scaling},
      provisioner: example.com/none, allowVolumeExpansion: true}'
    for ordinal in 0 1 2; do
      echo "---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: scaling-$ordinal}, spec: {storageClassName: scaling,
  accessModes: [ReadWriteOnce], capacity: {storage: 50Gi}, hostPath: {path: /none}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: be-data-starrocks-be-$ordinal}, spec: {
  storageClassName: scaling, accessModes: [ReadWriteOnce], resources: {requests: {storage: 50Gi}}}}"
    done
  } | sed '1i ---' | command kubectl -n scaling create -f -
}
