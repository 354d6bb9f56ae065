//! DolphinScheduler's own codes.

crate::diagnostic::codes::codes! {
    SECOND_OF_KIND: Error = "dolphinscheduler-second-of-kind";

    PLAIN_PASSWORD: Warning = "dolphinscheduler-plain-password";
    NO_PASSWORD: Warning = "dolphinscheduler-no-password";
    NO_MASTER: Warning = "dolphinscheduler-no-master";
    NO_REGISTRY: Warning = "dolphinscheduler-no-registry";
    ALERT_ADDRESS: Warning = "dolphinscheduler-alert-address";
    NOT_JDBC: Warning = "dolphinscheduler-not-jdbc";
    MYSQL_PROFILE: Warning = "dolphinscheduler-mysql-profile";
    MYSQL_DRIVER: Warning = "dolphinscheduler-mysql-driver";
    CLAIM_MODE: Warning = "dolphinscheduler-claim-mode";
    FILES_CLASS: Warning = "dolphinscheduler-files-class";
    FILES_UNSHARED: Warning = "dolphinscheduler-files-unshared";

    RUNNING_TASKS: Danger = "dolphinscheduler-running-tasks";
    TASK_LOGS: Danger = "dolphinscheduler-task-logs";
    FILES: Danger = "dolphinscheduler-files";
    SHARED_CLAIM: Danger = "dolphinscheduler-shared-claim";
    UPGRADE: Danger = "dolphinscheduler-upgrade";
    MISMATCH: Danger = "dolphinscheduler-mismatch";
    PASSWORD_EXPOSED: Danger = "dolphinscheduler-password-exposed";
    LOAD_BALANCER: Danger = "dolphinscheduler-load-balancer";
    TAKEOVER: Danger = "dolphinscheduler-takeover";
}
