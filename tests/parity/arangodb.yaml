# Where our output departs from what the operator created, and why.
differences:
- at:
  - "Pod/old-CRDN-*:spec.initContainers.upgrade.*"
  - "Pod/old-CRDN-*:spec.containers.server.args.--cluster.upgrade=online"
  - "Deployment/old-coordinator-*:spec.template.spec.initContainers.upgrade.*"
  - "Deployment/old-coordinator-*:spec.template.spec.initContainers.order"
  - "Deployment/old-coordinator-*:spec.template.spec.containers.server.args.--cluster.upgrade=online"
  cases: [auto-upgrade]
  why: >-
    The operator gives a coordinator an init container with `--cluster.upgrade=online`. With that value arangod
    upgrades the cluster and does not shut down (`ClusterUpgradeFeature::start`), so the pod never leaves its init
    containers. The option is on the server instead.
- at: ["PersistentVolumeClaim/*:metadata.annotations.helm.sh/resource-policy", "Secret/*:metadata.annotations.helm.sh/resource-policy"]
  why: >-
    Under the operator, Helm knew only the custom resource. With offprint as its post-renderer it owns these objects,
    and `helm uninstall` deletes whatever lacks this annotation. So it stands beside Argo CD's and Flux's prune guards.
- at: ["Service/*-ea:"]
  cases:
  - labels-and-annotations
  - long-name
  - production-cluster-with-metrics
  - sidecars
  - simple-cluster
  - simple-cluster-no-tls
  - single-server
  - single-server-no-auth
  - takeover-from-status
  why: >-
    These inputs set no `externalAccess`, and root has no password or authentication is off. The operator's default
    LoadBalancer lets anyone in as root. It is printed only if the resource accepts `arangodb-open-database`.
