# Elasticsearch fills in the variables from the pod's environment.
cluster:
  name: ${CLUSTER_NAME}
node:
  name: ${DC_NAME}
  master: ${IS_MASTER}
  data: ${HAS_DATA}
  max_local_storage_nodes: 1
{% if not is_on_openshift %}
  # With mmap a node exits unless vm.max_map_count is 262144 or more, which only OpenShift sees to.
  store.allow_mmap: ${ALLOW_MMAP:false}
{% endif %}
path:
  data: /elasticsearch/persistent/${CLUSTER_NAME}/data
  logs: /elasticsearch/persistent/${CLUSTER_NAME}/logs
{% if snapshots %}
  repo: {{ snapshots }}
{% endif %}
bootstrap:
  system_call_filter: true

network:
  bind_host: ["${POD_IP}", _local_]
  publish_host: ${POD_IP}
# The proxy sends a user's namespaces in a header.
http.max_header_size: 512kb

discovery.zen:
  minimum_master_nodes: {{ quorum }}
  ping.unicast.hosts: {{ discovery_host }}
gateway:
  expected_nodes: {{ data_nodes }}
  recover_after_nodes: {{ quorum }}
  recover_after_time: ${RECOVER_AFTER_TIME}

# A write that comes before its alias must fail, and not make an index of that name.
action.auto_create_index: "-*-write,+*"

prometheus:
  indices: false
  query.metrics: true

# The image builds these stores from the cluster's Secret at each start, with these passwords.
opendistro_security:
  authcz.admin_dn:
  - CN=system.admin,OU=OpenShift,O=Logging
  - CN=system.admin,OU=Logging,O=OpenShift
  config_index_name: .security
  restapi:
    roles_enabled: [kibana_server]
  ssl:
{% for layer, prefix, extra in [
  ("http", "", "clientauth_mode: OPTIONAL"),
  ("transport", "searchguard-", "enforce_hostname_verification: false"),
] %}
    {{ layer }}:
      enabled: true
      {{ extra }}
{% for store, file, password in [("keystore", "key", "kspass"), ("truststore", "truststore", "tspass")] %}
      {{ store }}_filepath: /etc/elasticsearch/secret/{{ prefix }}{{ file }}.p12
      {{ store }}_password: {{ password }}
      {{ store }}_type: PKCS12
{% endfor %}
{% endfor %}
