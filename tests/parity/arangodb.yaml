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
