# Elasticsearch's proxy checks tokens, for which Kubernetes has only a cluster-wide role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: offprint-databases-elasticsearch
rules:
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterrolebindings]
  verbs: [get, list, watch]
# List one name for each cluster: `elasticsearch-proxy:NAMESPACE:NAME`.
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterrolebindings]
  resourceNames: ["elasticsearch-proxy:databases:elasticsearch"]
  verbs: [create, patch, delete]
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterroles]
  resourceNames: ["system:auth-delegator"]
  verbs: [bind]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: offprint-databases-elasticsearch
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: offprint-databases-elasticsearch}
subjects:
- {kind: ServiceAccount, name: offprint}
---
# What Elasticsearch's own Roles grant, which the watcher must hold to create them.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: offprint-elasticsearch
rules:
- apiGroups: [elasticsearch.openshift.io]
  resources: [metrics]
  verbs: [get]
- apiGroups: [elasticsearch.openshift.io]
  resources: [indices]
  verbs: ["*"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: offprint-elasticsearch
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: offprint-elasticsearch}
subjects:
- {kind: ServiceAccount, name: offprint}
