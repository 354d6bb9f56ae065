# Where our output departs from what the operator created, and why.
differences:
- at: ["Secret/*:metadata.annotations.helm.sh/resource-policy"]
  why: >-
    Under the operator, Helm knew only the custom resource. With offprint as its post-renderer it owns these objects,
    and `helm uninstall` deletes whatever lacks this annotation. So it stands beside Argo CD's and Flux's prune guards.
