# An Elasticsearch cluster for logs: three nodes that keep two copies of everything for a week.
#
#   offprint secrets FILE                    generates its certificates: run it once, encrypt them and keep them
#   offprint render FILE                     prints the objects for OpenShift
#   offprint render FILE --api-versions v1   prints them for plain Kubernetes
#   offprint explain Elasticsearch.spec      describes every field
apiVersion: logging.openshift.io/v1
kind: Elasticsearch
metadata:
  # Every object is named after this. If you change it later, you get a new, empty cluster.
  name: elasticsearch
  annotations:
    # Lets `offprint secrets` generate a CA and the nodes' certificates.
    logging.openshift.io/elasticsearch-cert-management: "true"
    # A client certificate for the collector, in the Secret `fluentd`.
    logging.openshift.io/elasticsearch-cert.fluentd: system.logging.fluentd
spec:
  managementState: Managed
  # One replica of each shard, so a node can restart while the others serve.
  redundancyPolicy: SingleRedundancy
  nodeSpec:
    # The heap is half the memory limit.
    resources:
      requests: {cpu: "1", memory: 8Gi}
      limits: {memory: 8Gi}
  nodes:
  # At most three nodes may be masters. To grow, add a group with the roles client and data.
  - roles: [client, data, master]
    nodeCount: 3
    # Nodes and claims are named after `genUUID` and `roles`, so never change either.
    genUUID: set1
    # Add `storageClassName` to choose a class.
    storage: {size: 200Gi}
  indexManagement:
    policies:
    - name: one-week
      pollInterval: 15m
      phases:
        hot: {actions: {rollover: {maxAge: 8h}}}
        # An index is deleted this long after it was created.
        delete: {minAge: 7d}
    mappings:
    # Write to `app-write`, and search `app`.
    - {name: app, policyRef: one-week}
