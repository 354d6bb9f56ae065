# What Elasticsearch and Kibana add on OpenShift.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: offprint-databases-openshift
rules:
- apiGroups: [security.openshift.io]
  resources: [securitycontextconstraints]
  verbs: [get, list, watch]
- apiGroups: [security.openshift.io]
  resources: [securitycontextconstraints]
  resourceNames: [elasticsearch-scc]
  verbs: [create, patch]
- apiGroups: [console.openshift.io]
  resources: [consolelinks, consoleexternalloglinks]
  verbs: [get, list, watch]
- apiGroups: [console.openshift.io]
  resources: [consolelinks, consoleexternalloglinks]
  resourceNames: [kibana, kibana-public-url]
  verbs: [create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: offprint-databases-openshift
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: offprint-databases-openshift}
subjects:
- {kind: ServiceAccount, name: offprint}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: offprint-openshift
rules:
- apiGroups: [route.openshift.io]
  resources: [routes]
  verbs: [get, list, watch, create, patch, delete]
# OpenShift asks for this to set a Route's host or certificates.
- apiGroups: [route.openshift.io]
  resources: [routes/custom-host]
  verbs: [create, update]
- apiGroups: [security.openshift.io]
  resources: [securitycontextconstraints]
  resourceNames: [elasticsearch-scc]
  verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: offprint-openshift
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: offprint-openshift}
subjects:
- {kind: ServiceAccount, name: offprint}
