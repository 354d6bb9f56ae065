# shellcheck shell=bash
# A stand-in for a cluster under its operator. The objects are offprint's own, less its marks, with the custom resource
# as their owner. The operator is a pod that has the operator's rights, in one namespace, and does nothing.
kubectl create namespace sales
kubectl create namespace starrocks-operator
# The same definition as in tests/cluster/adopt, which shares the control plane.
kubectl apply --server-side -f - <<'EOF'
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: starrocksclusters.starrocks.com}
spec:
  group: starrocks.com
  scope: Namespaced
  names: {kind: StarRocksCluster, plural: starrocksclusters}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    subresources: {status: {}}
EOF
kubectl wait --for=condition=established --timeout=120s crd/starrocksclusters.starrocks.com

kubectl -n starrocks-operator create deployment kube-starrocks-operator --image starrocks/operator:v1.11.5
kubectl -n sales create role operator --verb get,update --resource starrocksclusters,starrocksclusters/status
kubectl -n sales create rolebinding operator --role operator --serviceaccount starrocks-operator:default

spec=$(offprint init starrocks | sed -E 's/replicas: 3/replicas: 1/; s/([nN]ame: )starrocks/\1shop/
  /annotations:|offprint.dev/d')
kubectl -n sales create secret generic shop-root --from-literal password=stand-in
kubectl -n sales create -f - <<<"$spec"
uid=$(kubectl -n sales get starrockscluster shop -o 'jsonpath={.metadata.uid}')
owner="{apiVersion: starrocks.com/v1, kind: StarRocksCluster, name: shop, uid: $uid, controller: true}"
offprint render - -n sales --skip all <<<"$spec" |
  awk '/^  annotations:/ { skip = 1; next } !/^   / { skip = 0 } !skip' |
  sed "/offprint.dev/d; s|^metadata:|&\n  ownerReferences: [$owner]|" |
  kubectl create --field-manager manager --selector app.starrocks.ownerreference/name -f -
kubectl -n sales wait --for 'jsonpath={.status.readyReplicas}=1' --timeout=120s statefulset --all
kubectl -n starrocks-operator rollout status deployment/kube-starrocks-operator --timeout=120s
