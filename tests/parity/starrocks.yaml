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
- at:
  - "StatefulSet/restore-fe:spec.template.spec.containers.fe.command.[0-4]"
  - "StatefulSet/restore-fe:spec.template.spec.containers.fe.env.RESTORE_META_DIR.*"
  - "StatefulSet/restore-fe:spec.template.spec.containers.fe.startupProbe.exec.command.[0-4]"
  - "StatefulSet/restore-fe:spec.template.spec.containers.fe.startupProbe.failureThreshold"
  - "StatefulSet/restore-fe:spec.template.spec.containers.fe.startupProbe.timeoutSeconds"
  cases: [disaster-recovery-restoring]
  why: >-
    FE deletes its `image` and `bdb` folders at every start that has RESTORE_CLUSTER_SNAPSHOT=true
    (RestoreClusterSnapshotMgr.downloadSnapshot). The operator removes that variable as soon as FE is ready, and notes
    the generation in `status` (EnterDisasterRecoveryMode). With no operator, the same pod template would lose every
    write at each restart. So a startup probe that never gives up notes the generation in FE's meta folder, and
    a script before FE's own command removes the variable. tests/starrocks/restore.rs runs both scripts.
