# DolphinScheduler: two masters, autoscaled workers, the API server and the alert server.
# It needs three things that offprint does not make:
#   - PostgreSQL at postgres:5432, with an empty database `dolphinscheduler` that its user owns
#   - ZooKeeper at zookeeper:2181
#   - the Secret `dolphinscheduler-database`, with that user's password under the key `password`
# A namespace holds one resource of each kind. Give them all the same `version`, `url` and ZooKeeper.
#
#   offprint check FILE               finds mistakes
#   offprint render FILE              prints the objects
#   offprint explain DSMaster.spec    describes every field
apiVersion: ds.apache.dolphinscheduler.dev/v1alpha1
kind: DSMaster
metadata:
  name: ds-master
  annotations:
    offprint.dev/password-secret: dolphinscheduler-database
    # A Job creates or upgrades the tables before the servers start.
    offprint.dev/schema-repository: apache/dolphinscheduler-tools
spec:
  replicas: 2
  version: 3.2.2
  zookeeper_connect: zookeeper:2181
  datasource:
    drive_name: org.postgresql.Driver
    url: jdbc:postgresql://postgres:5432/dolphinscheduler
    username: dolphinscheduler
    password: ""
  # This scales the workers, not the masters. When a worker is removed, its tasks start again on another.
  hpa:
    min_replicas: 2
    max_replicas: 6
    cpu_average_utilization: 70
  pod:
    resources:
      requests: {cpu: 500m, memory: 4Gi}
---
apiVersion: ds.apache.dolphinscheduler.dev/v1alpha1
kind: DSWorker
metadata:
  name: ds-worker
  annotations:
    offprint.dev/password-secret: dolphinscheduler-database
spec:
  version: 3.2.2
  zookeeper_connect: zookeeper:2181
  datasource:
    drive_name: org.postgresql.Driver
    url: jdbc:postgresql://postgres:5432/dolphinscheduler
    username: dolphinscheduler
    password: ""
  # To keep task logs across restarts, name a ReadWriteMany claim:
  # log_pvc_name: dolphinscheduler-logs
  pod:
    resources:
      requests: {cpu: "1", memory: 4Gi}
---
apiVersion: ds.apache.dolphinscheduler.dev/v1alpha1
kind: DSApi
metadata:
  name: ds-api
  annotations:
    offprint.dev/files-claim: dolphinscheduler-files
    offprint.dev/password-secret: dolphinscheduler-database
    offprint.dev/readiness-probe: "true"
spec:
  replicas: 1
  version: 3.2.2
  zookeeper_connect: zookeeper:2181
  # This opens the API on every node, so change admin's password at once. Remove it to keep the API internal.
  node_port: 30345
  datasource:
    drive_name: org.postgresql.Driver
    url: jdbc:postgresql://postgres:5432/dolphinscheduler
    username: dolphinscheduler
    password: ""
  deployment:
    resources:
      requests: {cpu: 250m, memory: 1Gi}
---
# A bug in 3.2.2 stops workflows' alerts until you run the SQL in docs/systems/dolphinscheduler.md.
apiVersion: ds.apache.dolphinscheduler.dev/v1alpha1
kind: DSAlert
metadata:
  name: ds-alert
  annotations:
    offprint.dev/password-secret: dolphinscheduler-database
    offprint.dev/readiness-probe: "true"
spec:
  replicas: 1
  version: 3.2.2
  datasource:
    drive_name: org.postgresql.Driver
    url: jdbc:postgresql://postgres:5432/dolphinscheduler
    username: dolphinscheduler
    password: ""
  deployment:
    resources:
      requests: {cpu: 250m, memory: 1Gi}
---
# The API server and the workers share this claim for uploaded files. With ReadWriteOnce, they all run
# on one node. To spread them over several, choose ReadWriteMany and a storage class that offers it,
# before the first apply.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: dolphinscheduler-files
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
