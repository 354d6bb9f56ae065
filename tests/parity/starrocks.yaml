# Where our output departs from what the operator created, and why.
differences:
- at:
  - "HorizontalPodAutoscaler/*:metadata.annotations.helm.sh/resource-policy"
  - "Service/*:metadata.annotations.helm.sh/resource-policy"
  - "StatefulSet/*:metadata.annotations.helm.sh/resource-policy"
  cases: [disaster-recovery-done, helm-rich, storage-volumes]
  why: >-
    Under the operator, Helm knew only the custom resource. With offprint as its post-renderer it owns these objects,
    and `helm uninstall` deletes whatever lacks this annotation. So it stands beside Argo CD's and Flux's prune guards.
