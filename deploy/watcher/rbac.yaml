# All that the watcher may do. Take out the rules of the systems that you do not run, and add one for each
# other kind that your input passes through.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: offprint
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: offprint
rules:
# Every system.
- apiGroups: [""]
  resources: [configmaps, secrets, services]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [apps]
  resources: [deployments, statefulsets]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch, create, patch, delete]
# To tell why a rollout is stuck, and to replace a pod that a reverted change left behind.
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, delete]
# To read the old template of a StatefulSet that was deleted with `--cascade=orphan`. Without this, its pods are read.
- apiGroups: [apps]
  resources: [controllerrevisions]
  verbs: [get]
# To tell why a pod is refused or a volume is not mounted. Without it, only that detail is lost.
- apiGroups: [""]
  resources: [events]
  verbs: [list]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
# The Lease keeps two runs apart. It is named for the set, and Kubernetes cannot limit `create` by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [offprint-databases]
  verbs: [get, update]
# Every system, to make claims and to grow them. A claim is never deleted.
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [get, list, watch, create, patch]
# DolphinScheduler and StarRocks.
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [get, list, watch, create, patch, delete]
# YTsaurus's image heaters.
- apiGroups: [apps]
  resources: [daemonsets]
  verbs: [get, list, watch, create, patch, delete]
# DolphinScheduler, Elasticsearch, and YTsaurus with several cells. The watcher has neither `bind` nor `escalate`, so
# it can grant only the rights that it holds.
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [rbac.authorization.k8s.io]
  resources: [roles, rolebindings]
  verbs: [get, list, watch, create, patch, delete]
# ArangoDB, Elasticsearch, and StarRocks with an autoscaler.
- apiGroups: [batch]
  resources: [cronjobs]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [monitoring.coreos.com]
  resources: [prometheusrules, servicemonitors]
  verbs: [get, list, watch, create, patch, delete]
# The project file's `harden`, which also prints budgets and monitors.
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [get, list, watch, create, patch, delete]
# ArangoDB: its budgets, and the Pod of an ArangoSchedulerPod.
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [pods]
  verbs: [watch, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: offprint
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: offprint}
subjects:
- {kind: ServiceAccount, name: offprint}
