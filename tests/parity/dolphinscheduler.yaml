# Where offprint departs from the operator's objects because real servers did not work on them.
differences:
- at: ["Role/*ds-role:rules.0.verbs.[12]"]
  why: >-
    The Role gains `list`. On 3.2.2 each server lists ConfigMaps before it watches them, and without
    the right it logs a stack trace a second.
- at: ["Role/ds-role:", "RoleBinding/ds-role:"]
  cases: [own-service-account]
  why: >-
    The servers need the Role under an account of the user's own too. Without it a restarted worker
    logs 403s.
- at:
  - "Pod/*:spec.containers.*.lifecycle.preStop.exec.command.[012]"
  - "StatefulSet/*:spec.template.spec.containers.*.lifecycle.preStop.exec.command.[012]"
  why: >-
    The images' start.sh is process 1 and does not exec Java, so SIGTERM never reaches it. A deleted
    worker stayed in the registry, and took new tasks, until it was killed.
- at:
  - "Deployment/*:spec.template.spec.containers.*.lifecycle.preStop.exec.command.[012]"
  cases: &from-3-2 [mysql-on-3-2, samples]
  why: >-
    The same hook, where the pod changes for another correction as well.
- at: ["Deployment/ds-alert-deployment:spec.template.spec.hostname"]
  cases: *from-3-2
  why: >-
    From 3.2 the others call the alert server by the host name in its heartbeat (AlertHeartbeatTask).
    On 3.2.2 a test alert failed with UnknownHostException for the pod's name.
- at:
  - "Deployment/ds-alert-deployment:spec.template.spec.containers.ds-alert.env.REGISTRY_ZOOKEEPER_CONNECT_STRING.*"
  - "Deployment/ds-alert-deployment:spec.template.spec.containers.ds-alert.env.POD_IP.*"
  - "Deployment/ds-alert-deployment:spec.template.spec.containers.ds-alert.env.ALERT_ALERT_SERVER_ADDRESS.*"
  cases: [samples]
  why: >-
    From 3.2 the alert server joins the registry, and a DSAlert has no field for that. The samples
    use the tag `latest`, and do not set these themselves.
- at:
  - "PersistentVolumeClaim/ds-files:"
  - "Deployment/ds-api-deployment:spec.template.spec.volumes.ds-files.*"
  - "Deployment/ds-api-deployment:spec.template.spec.containers.ds-api.volumeMounts.*/dolphinscheduler.*"
  - "Pod/ds-worker:spec.volumes.ds-files.*"
  - "Pod/ds-worker:spec.containers.ds-worker.volumeMounts./dolphinscheduler.*"
  - "Pod/ds-worker:spec.containers.ds-worker.volumeMounts./tmp/dolphinscheduler.*"
  - "StatefulSet/ds-worker:spec.template.spec.volumes.ds-files.*"
  - "StatefulSet/ds-worker:spec.template.spec.containers.ds-worker.volumeMounts./dolphinscheduler.*"
  - "StatefulSet/ds-worker:spec.template.spec.containers.ds-worker.volumeMounts./tmp/dolphinscheduler.*"
  cases: *from-3-2
  why: >-
    From 3.2 uploaded files go to a folder of the API's container. On 3.2.2 tasks got
    FileNotFoundException for them, and a restart of the API server lost them.
- at: ["Service/ds-api-service:spec.type"]
  cases: [annotations, defaults, mysql-on-3-2, no-effect, own-service-account, password-secret]
  why: >-
    With no `node_port` the operator makes a LoadBalancer. The running scenario logs in as `admin` with the password
    from DolphinScheduler's own schema, and runs a shell task. So the Service is a ClusterIP unless the DSApi accepts
    `dolphinscheduler-load-balancer`.
