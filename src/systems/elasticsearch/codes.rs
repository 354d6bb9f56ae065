//! Elasticsearch's own codes.

crate::diagnostic::codes::codes! {
    UNMANAGED: Error = "elasticsearch-unmanaged";
    MASTER_COUNT: Error = "elasticsearch-master-count";
    DATA_COUNT: Error = "elasticsearch-data-count";
    SHARED_CLAIM: Error = "elasticsearch-shared-claim";
    MEMORY: Error = "elasticsearch-memory";
    NEEDS_OPENSHIFT: Error = "elasticsearch-needs-openshift";

    NO_UUID: Warning = "elasticsearch-no-uuid";
    NO_STORAGE: Warning = "elasticsearch-no-storage";
    NO_CLIENT: Warning = "elasticsearch-no-client";
    HOURLY: Warning = "elasticsearch-hourly";
    OVERLAPPING_MAPPINGS: Warning = "elasticsearch-overlapping-mappings";
    NO_KIBANA_REPLICAS: Warning = "elasticsearch-no-kibana-replicas";
    NO_ROUTE_HOST: Warning = "elasticsearch-no-route-host";

    RENAMED_NODES: Danger = "elasticsearch-renamed-nodes";
    FEWER_DATA_NODES: Danger = "elasticsearch-fewer-data-nodes";
    FEWER_MASTERS: Danger = "elasticsearch-fewer-masters";
    MASTER_RESTART: Danger = "elasticsearch-master-restart";
    NEW_CA: Danger = "elasticsearch-new-ca";
    EPHEMERAL_DATA: Danger = "elasticsearch-ephemeral-data";
    STORAGE: Danger = "elasticsearch-storage";
    RETENTION: Danger = "elasticsearch-retention";
}
