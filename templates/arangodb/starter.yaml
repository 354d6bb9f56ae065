# An ArangoDB cluster of nine members, with TLS and a password for root.
#
#   offprint secrets FILE                    mints its keys and the password, once: encrypt them and keep them beside this
#   offprint render FILE                     prints the objects
#   offprint explain ArangoDeployment.spec   describes every field
apiVersion: database.arangodb.com/v1
kind: ArangoDeployment
metadata:
  # Every object is named after this. Another name later means another, empty cluster.
  name: graph
spec:
  # Or Single, for one server. It cannot change later.
  mode: Cluster
  # Members share a node if they must. For data that matters, use Production: each member of a group then
  # needs a node of its own, and disruption budgets keep a drain from stopping two.
  environment: Development
  # The tag decides the server's options. A new minor version needs `upgrade: {autoUpgrade: true}`.
  image: arangodb/arangodb:3.12.4
  bootstrap:
    # In the Secret NAME-root-password. When that changes, a Job sets it in the database.
    passwordSecretNames: {root: Auto}
  # Clients inside Kubernetes use the Service NAME. LoadBalancer or NodePort adds one for the others.
  externalAccess: {type: None}
  agents:
    # It cannot change later.
    count: 3
    resources:
      requests: {cpu: 250m, memory: 1Gi, storage: 8Gi}
      limits: {memory: 1Gi}
  dbservers:
    # If you lower this, a Job first moves the shards to the servers that stay.
    count: 3
    # Add `storageClassName` to choose a class. The server sizes its caches by the memory limit.
    resources:
      requests: {cpu: "2", memory: 8Gi, storage: 100Gi}
      limits: {memory: 8Gi}
  coordinators:
    count: 3
    resources:
      requests: {cpu: "1", memory: 2Gi}
      limits: {memory: 2Gi}
