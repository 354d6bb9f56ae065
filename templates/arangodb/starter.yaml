# An ArangoDB cluster of nine members, with TLS and a password for root.
#
#   offprint secrets FILE                    generates its keys and root's password: encrypt them and keep them
#   offprint render FILE                     prints the objects
#   offprint explain ArangoDeployment.spec   describes every field
apiVersion: database.arangodb.com/v1
kind: ArangoDeployment
metadata:
  # Every object is named after this. If you rename it later, you get a new, empty cluster.
  name: graph
spec:
  # Use Single for one server. The mode cannot change later.
  mode: Cluster
  # Development lets members share a node. For data that matters, use Production. Each member of a group then
  # needs a node of its own, and disruption budgets let a node drain stop only one of them at a time.
  environment: Development
  # The tag decides the server's options. A new minor version needs `upgrade: {autoUpgrade: true}`.
  image: arangodb/arangodb:3.12.4
  bootstrap:
    # Root's password is in the Secret NAME-root-password. If you change it, a Job updates the database.
    passwordSecretNames: {root: Auto}
  # Clients inside Kubernetes use the Service NAME. Use LoadBalancer or NodePort for clients outside.
  externalAccess: {type: None}
  agents:
    # The number of agents cannot change later.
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
