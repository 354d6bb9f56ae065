//! Declares DolphinScheduler's own codes. Each comment is the text that users read.

crate::diagnostic::codes::codes! {
    /// Two resources of one kind are in one namespace. Their objects have fixed names, so remove one, or move it to a
    /// cluster in another namespace.
    SECOND_OF_KIND: Error = "dolphinscheduler-second-of-kind";

    /// A password is written in the resource: in `password`, in `url` or in `envs`. Put it in a Secret, name that in
    /// `offprint.dev/password-secret` or in `valueFrom`, and write `password: ""`. Change the password if it has been
    /// committed.
    PLAIN_PASSWORD: Warning = "dolphinscheduler-plain-password";
    /// The password is empty, while another resource of the namespace takes one from a Secret. Add
    /// `offprint.dev/password-secret` to each kind.
    NO_PASSWORD: Warning = "dolphinscheduler-no-password";
    /// The input has no DSMaster in this namespace. It brings `ds-service-account`, without which no pod is created,
    /// and the headless Service. Give it too, or apply it first.
    NO_MASTER: Warning = "dolphinscheduler-no-master";
    /// The server names no ZooKeeper. Set `zookeeper_connect`; in a DSAlert, from 3.2, give the DSMaster too or add
    /// `REGISTRY_ZOOKEEPER_CONNECT_STRING` to `envs`. Setting `REGISTRY_TYPE` to another registry ends the warning too.
    NO_REGISTRY: Warning = "dolphinscheduler-no-registry";
    /// `ALERT_ALERT_SERVER_ADDRESS` in `envs` uses `$(POD_IP)`, which is not set before it. Remove the entry, and
    /// offprint sets both.
    ALERT_ADDRESS: Warning = "dolphinscheduler-alert-address";
    /// `url` does not start with `jdbc:` and the kind of database. Write it like
    /// `jdbc:postgresql://HOST:5432/DATABASE`.
    NOT_JDBC: Warning = "dolphinscheduler-not-jdbc";
    /// The URL is MySQL's, and `envs` sets `DATABASE` (up to 3.1) or `SPRING_PROFILES_ACTIVE` (from 3.2) to something
    /// else. Put `mysql` in it, or remove the entry.
    MYSQL_PROFILE: Warning = "dolphinscheduler-mysql-profile";
    /// Apache's images have no driver for MySQL. Build one with Connector/J, and name it in `repository`. If
    /// `--registry` or a patch already brings such an image, allow this code.
    MYSQL_DRIVER: Warning = "dolphinscheduler-mysql-driver";
    /// Several pods mount a claim that only one node can use. Use a ReadWriteMany claim, or allow this code if the pods
    /// all run on one node.
    CLAIM_MODE: Warning = "dolphinscheduler-claim-mode";
    /// offprint prints the claim `ds-files` for uploaded files, and the API server and the workers stay Pending unless
    /// its class offers ReadWriteMany. If the default class does, allow this code. If not, patch `storageClassName`, or
    /// add a claim to the input and name it in `offprint.dev/files-claim`: with ReadWriteOnce those pods share one
    /// node. If nothing is uploaded, or the image is set up for S3, write `none` there.
    FILES_CLASS: Warning = "dolphinscheduler-files-class";
    /// Uploaded files may not reach the tasks, or outlive the API server's pod: the DSApi and the DSWorker differ in
    /// their storage, or offprint cannot tell what it is. Give both the same. Name a claim in
    /// `offprint.dev/files-claim`, or write `none` there if you have set up another storage.
    FILES_UNSHARED: Warning = "dolphinscheduler-files-unshared";

    /// A worker restarts or goes, or an autoscaler may now remove it. Its running tasks are killed, and run again from
    /// the start on another worker, even with 0 retries. Take schedules offline and wait for the tasks that must not be
    /// cut short, or make sure that they can run twice. Then apply.
    RUNNING_TASKS: Danger = "dolphinscheduler-running-tasks";
    /// Task logs become unreadable. Without `log_pvc_name` they go with the pod. With it, they cannot be viewed while
    /// their worker's ordinal is gone, or after a move to another claim. Copy what you need out of
    /// `/opt/dolphinscheduler/logs` first, and set `log_pvc_name` if it is unset.
    TASK_LOGS: Danger = "dolphinscheduler-task-logs";
    /// Uploaded files get a claim, another claim or none, and those that are there now do not move. Save them from each
    /// API pod with `kubectl exec POD -- tar -C /dolphinscheduler -c . > POD.tar`, apply, and put them back with
    /// `kubectl exec -i deploy/ds-api-deployment -- tar -C /dolphinscheduler -x < POD.tar`. Before the claim `ds-files`
    /// is made, check that its class offers ReadWriteMany. If nothing was uploaded, nothing is lost.
    FILES: Danger = "dolphinscheduler-files";
    /// More than one pod will mount a claim that only one node can use, so those on other nodes never start. Copy the
    /// files to a ReadWriteMany claim, and name that one before you add pods.
    SHARED_CLAIM: Danger = "dolphinscheduler-shared-claim";
    /// `version` changes. The schema must be upgraded first, and there is no way back. Take schedules offline, wait for
    /// running workflows, and back up the database. Change `version` in all four kinds in one commit. The schema Job
    /// then runs before the servers roll; without it, run `tools/bin/upgrade-schema.sh` of the new version first. To go
    /// back, restore the backup.
    UPGRADE: Danger = "dolphinscheduler-upgrade";
    /// The servers of one namespace differ in `version`, in the database of `url`, or in ZooKeeper. They then miss each
    /// other, or work on different data. Make the same change in every kind, in one commit.
    MISMATCH: Danger = "dolphinscheduler-mismatch";
    /// A variable that came from a Secret now holds a plain password, which anyone who can read pods can see. Restore
    /// `offprint.dev/password-secret` or `valueFrom`, and change the password if it has been committed.
    PASSWORD_EXPOSED: Danger = "dolphinscheduler-password-exposed";
    /// The API's Service becomes a LoadBalancer, which may be public. The first password of `admin` is public too, and
    /// whoever logs in can run shell commands. Change that password first, and patch the Service to be internal or to
    /// have `loadBalancerSourceRanges`. With no `node_port`, the Service is a LoadBalancer only while the DSApi accepts
    /// this code, and otherwise a ClusterIP.
    LOAD_BALANCER: Danger = "dolphinscheduler-load-balancer";
    /// The operator's bare pods are still there. Stop the operator first, or it deletes some of the new pods.
    /// `offprint adopt` does the rest. By hand: apply, wait for the StatefulSets to be ready, and then delete the bare
    /// pods, which take tasks until you do.
    TAKEOVER: Danger = "dolphinscheduler-takeover";
}
