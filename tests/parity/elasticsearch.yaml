# Where we depart from the operator because its objects do not work. `tests/running/run elasticsearch` shows each.
differences:
- at: ["Service/*-direct:"]
  why: >-
    The Service NAME leads to the proxy, which names the admin in a header. The security plugin answers that with 403,
    "admin user is not permitted to login via HTTP", so the setup Job could never make `app-write`. This headless
    Service leads to port 9200 of the data nodes.
- at:
  - "Deployment/*:spec.template.spec.containers.elasticsearch.lifecycle.preStop.exec.command.[01]"
  - "Deployment/*:spec.template.spec.containers.proxy.lifecycle.preStop.exec.command.[01]"
  - "StatefulSet/*:spec.template.spec.containers.elasticsearch.lifecycle.preStop.exec.command.[01]"
  - "StatefulSet/*:spec.template.spec.containers.proxy.lifecycle.preStop.exec.command.[01]"
  why: >-
    Without them the pod's address goes with Elasticsearch. The other nodes' connections to the old master then hang,
    there is no master for 30 to 56 seconds, and a rollout refuses 40% of the writes.
- at: ["ConfigMap/*:data.elasticsearch.yml.discovery.zen.ping.unicast.hosts"]
  why: >-
    The operator's Service NAME-cluster has a ClusterIP, so each round of discovery reaches one pod. Going from one master
    to three, the new two found only each other and elected their own. The headless NAME-masters lists them all.
- at:
  - "PersistentVolumeClaim/*:metadata.annotations.helm.sh/resource-policy"
  - "Secret/*:metadata.annotations.helm.sh/resource-policy"
  - "SecurityContextConstraints/*:metadata.annotations.helm.sh/resource-policy"
  why: >-
    Under the operator, Helm knew only the custom resource. With offprint as its post-renderer it owns these objects,
    and `helm uninstall` deletes whatever lacks this annotation. So it stands beside Argo CD's and Flux's prune guards.
