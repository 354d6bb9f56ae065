//! Declares DolphinScheduler's own codes. Each comment is the text that users read.

crate::diagnostic::codes::codes! {
    /// One namespace has two resources of the same kind, such as two DSWorkers. Their objects would have the same
    /// names.
    ///
    /// 1. Remove one of them, or move it to another namespace, where it is part of another cluster.
    SECOND_OF_KIND: Error = "dolphinscheduler-second-of-kind";

    /// A password is written in plain text in `password`, `url` or `envs`. Anyone who can read the file or the pods can
    /// see it.
    ///
    /// 1. Put the password in a Secret.
    /// 2. For the database, name the Secret in the annotation `offprint.dev/password-secret`, write `password: ""`, and
    ///    take the password out of `url`. For an entry of `envs`, use `valueFrom`.
    /// 3. If the password has been committed, change it.
    PLAIN_PASSWORD: Warning = "dolphinscheduler-plain-password";
    /// This resource has an empty database password, although another one in the namespace takes it from a Secret.
    ///
    /// 1. Add the same `offprint.dev/password-secret` annotation to this resource. Each of the four kinds needs its
    ///    own.
    NO_PASSWORD: Warning = "dolphinscheduler-no-password";
    /// The input has no DSMaster in this namespace. The DSMaster brings the headless Service and the ServiceAccount
    /// `ds-service-account`, without which no pod is created.
    ///
    /// 1. Add the DSMaster to the input, in the same namespace.
    /// 2. Or apply it separately first, and add `dolphinscheduler-no-master` to the annotation `offprint.dev/allow`
    ///    here.
    NO_MASTER: Warning = "dolphinscheduler-no-master";
    /// This server has no ZooKeeper address, so it cannot find the other servers.
    ///
    /// 1. In a DSMaster, DSWorker or DSApi, set `zookeeper_connect: HOST:2181`.
    /// 2. A DSAlert, which needs ZooKeeper from 3.2, has no such field. Render it together with the DSMaster, or add
    ///    `REGISTRY_ZOOKEEPER_CONNECT_STRING` to its `envs`.
    /// 3. If you use another registry, set `REGISTRY_TYPE` in `envs` instead.
    NO_REGISTRY: Warning = "dolphinscheduler-no-registry";
    /// `ALERT_ALERT_SERVER_ADDRESS` in `envs` uses `$(POD_IP)`, but no earlier entry sets `POD_IP`. Kubernetes would
    /// leave it unexpanded.
    ///
    /// 1. Remove the entry. offprint then sets both variables.
    ALERT_ADDRESS: Warning = "dolphinscheduler-alert-address";
    /// `datasource.url` is not a JDBC URL, so the server would not start.
    ///
    /// 1. Write it as `jdbc:postgresql://HOST:5432/DATABASE` or `jdbc:mysql://HOST:3306/DATABASE`.
    NOT_JDBC: Warning = "dolphinscheduler-not-jdbc";
    /// The database is MySQL, but a variable in `envs` selects another one. That variable is `DATABASE` up to 3.1, and
    /// `SPRING_PROFILES_ACTIVE` from 3.2.
    ///
    /// 1. Remove the entry, so that offprint sets it, or put `mysql` in its value.
    MYSQL_PROFILE: Warning = "dolphinscheduler-mysql-profile";
    /// The database is MySQL, and Apache's images have no driver for it.
    ///
    /// 1. Build an image from Apache's, with MySQL Connector/J in its `libs` folder.
    /// 2. Name it in `repository`, or in `offprint.dev/schema-repository` for the schema Job.
    /// 3. If `--registry` or a patch already gives such an image, add `dolphinscheduler-mysql-driver` to the annotation
    ///    `offprint.dev/allow` instead.
    MYSQL_DRIVER: Warning = "dolphinscheduler-mysql-driver";
    /// Several pods mount a PersistentVolumeClaim that only one node, or only one pod, can use. The other pods would
    /// not start.
    ///
    /// 1. Use a claim with the access mode ReadWriteMany.
    /// 2. Or, if the claim is ReadWriteOnce and all the pods run on one node, add `dolphinscheduler-claim-mode` to the
    ///    annotation `offprint.dev/allow`.
    CLAIM_MODE: Warning = "dolphinscheduler-claim-mode";
    /// offprint prints the ReadWriteMany claim `ds-files` for uploaded files. Unless the default StorageClass offers
    /// that mode, the API server and the workers stay Pending. Take the first step that fits, on the DSApi.
    ///
    /// 1. If nothing is uploaded, or the image is set up for S3, add the annotation `offprint.dev/files-claim: none`.
    /// 2. If the default class offers ReadWriteMany, add `dolphinscheduler-files-class` to the annotation
    ///    `offprint.dev/allow`.
    /// 3. If another class offers it, set `storageClassName` on `PersistentVolumeClaim/ds-files` with
    ///    `offprint.dev/patches`.
    /// 4. Otherwise add a ReadWriteOnce claim to the input, and name it in `offprint.dev/files-claim`. The API server
    ///    and the workers then all run on one node.
    FILES_CLASS: Warning = "dolphinscheduler-files-class";
    /// Tasks may not find uploaded files, or the files may be lost with the API server's pod. The DSApi and the
    /// DSWorker have different storage, or offprint cannot tell which storage they have.
    ///
    /// 1. Render the DSApi and the DSWorker together, with the same storage settings.
    /// 2. On the DSApi, name a claim in the annotation `offprint.dev/files-claim`. If you have set up another storage,
    ///    such as S3, write `none` there.
    /// 3. If a patch replaces the list of volumes or mounts, make it add one item instead, with a path that ends in
    ///    `/-`.
    FILES_UNSHARED: Warning = "dolphinscheduler-files-unshared";

    /// A worker restarts or is removed, or an autoscaler may now remove it. Its running tasks are killed and start
    /// again from the beginning on another worker, even if they have 0 retries.
    ///
    /// 1. Unless all tasks can safely run twice, take the schedules offline and wait for the running tasks to end.
    /// 2. Add `dolphinscheduler-running-tasks` to the annotation `offprint.dev/allow`, and apply.
    /// 3. Put the schedules online again.
    RUNNING_TASKS: Danger = "dolphinscheduler-running-tasks";
    /// The logs of past tasks become unreadable. Without `log_pvc_name`, they are deleted with the worker's pod. With
    /// it, the web interface cannot show the logs of a removed worker, nor those on an earlier claim.
    ///
    /// 1. Copy the logs that you need from each worker:
    ///    `kubectl -n NAMESPACE exec POD -- tar -C /opt/dolphinscheduler/logs -c . > POD-logs.tar`
    /// 2. To keep logs across future restarts, name a ReadWriteMany claim in `log_pvc_name`.
    /// 3. Add `dolphinscheduler-task-logs` to the annotation `offprint.dev/allow`, and apply.
    TASK_LOGS: Danger = "dolphinscheduler-task-logs";
    /// The folder for uploaded files gets a claim, changes its claim or loses it. The files that are there now do not
    /// move with it. If nothing was uploaded, you need only steps 3 and 4.
    ///
    /// 1. Stop uploads, and take the schedules that need files offline.
    /// 2. Save the files from each API pod. From 3.3 the folder is `/tmp/dolphinscheduler`.
    ///    `kubectl -n NAMESPACE exec POD -- tar -C /dolphinscheduler -c . > POD.tar`
    /// 3. If the change creates the claim `ds-files`, check that its StorageClass offers ReadWriteMany.
    /// 4. Add `dolphinscheduler-files` to the DSApi's annotation `offprint.dev/allow`, and apply. The workers restart
    ///    too, so accept the codes that `offprint diff` lists for them.
    /// 5. Put the files back:
    ///    `kubectl -n NAMESPACE exec -i deploy/ds-api-deployment -- tar -C /dolphinscheduler -x < POD.tar`
    FILES: Danger = "dolphinscheduler-files";
    /// More than one pod will mount a claim that only one node can use. Pods on other nodes would never start.
    ///
    /// 1. Create a ReadWriteMany claim, and copy the files to it.
    /// 2. Name the new claim in place of the old one, and apply.
    /// 3. Add the pods in a later change.
    SHARED_CLAIM: Danger = "dolphinscheduler-shared-claim";
    /// `version` changes. The database's schema must be upgraded before the servers, and that cannot be undone. Even a
    /// patch release may change the schema.
    ///
    /// 1. Take the schedules offline, and wait for the running workflows to end.
    /// 2. Back up the database. Restoring that backup is the only way back.
    /// 3. In one change, set the new `version` in all four resources, and add `dolphinscheduler-upgrade` to the
    ///    annotation `offprint.dev/allow` of each. The workers restart, so also accept the codes that `offprint diff`
    ///    lists for them.
    /// 4. If the DSMaster has `offprint.dev/schema-repository`, a Job upgrades the schema. If not, run the new
    ///    version's `tools/bin/upgrade-schema.sh` now.
    /// 5. Apply, and put the schedules online again.
    UPGRADE: Danger = "dolphinscheduler-upgrade";
    /// The servers of one namespace would differ in `version`, in the database that `url` names, or in their ZooKeeper.
    /// They would not find each other, or would work on different data.
    ///
    /// 1. Make the same change in the DSMaster, DSWorker, DSApi and DSAlert.
    /// 2. Apply all four together.
    MISMATCH: Danger = "dolphinscheduler-mismatch";
    /// A variable that came from a Secret now holds a password in plain text. Anyone who can read the pods could see
    /// it.
    ///
    /// 1. Put back the annotation `offprint.dev/password-secret`, or the `valueFrom` in `envs`, and remove the
    ///    password.
    /// 2. If the password has been committed, change it.
    PASSWORD_EXPOSED: Danger = "dolphinscheduler-password-exposed";
    /// The API's Service becomes a LoadBalancer, which may be open to the internet. The default password of `admin` is
    /// well known, and anyone who logs in can run shell commands.
    ///
    /// 1. Log in through `kubectl port-forward`, and change the password of `admin`.
    /// 2. With `offprint.dev/patches`, make `Service/ds-api-service` internal, or give it `loadBalancerSourceRanges`.
    /// 3. Add `dolphinscheduler-load-balancer` to the DSApi's annotation `offprint.dev/allow`, and leave it there.
    ///    Without that code and without `node_port`, the Service is a ClusterIP.
    LOAD_BALANCER: Danger = "dolphinscheduler-load-balancer";
    /// The operator's master and worker pods still run, and offprint's StatefulSets would start beside them.
    ///
    /// 1. Stop the operator. Otherwise it deletes some of the new pods.
    /// 2. Take the schedules offline, and wait for the running tasks to end.
    /// 3. Run `offprint adopt` with all four resources. It deletes the old pods once the StatefulSets are ready.
    /// 4. If you apply in another way, delete the old pods yourself at that point. They keep taking tasks until you do.
    TAKEOVER: Danger = "dolphinscheduler-takeover";
}
