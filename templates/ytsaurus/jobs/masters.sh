{% if old_masters %}
masters_have_restarted() { exists {{ old_masters }} && [[ $(json {{ old_masters }} | jq -c .) == '[]' ]]; }

{% endif %}
# schema_acl TYPE PERMISSIONS: what ordinary users may do with objects of a type.
schema_acl() {
  local admins='{action=allow;subjects=[admins];permissions=[read;write;administer;create;remove]}'
  put "//sys/schemas/$1/@acl" "[{action=allow;subjects=[users];permissions=[$2]};$admins]"
}

set_up_new_cluster() {
{% if old_masters %}
  wait_for "the Job yt-master-init-job-cells to set the cells' roles and restart the masters" masters_have_restarted

{% else %}
{{ roles }}
{% endif %}
  change create group --attributes '{name=admins}' --ignore-existing
  local type
  for type in tablet_cell tablet_action tablet_cell_bundle user group rack data_center cluster_node \
    access_control_object_namespace access_control_object_namespace_map; do
    schema_acl "$type" read
  done
  # Newer servers know the type by the second name.
  schema_acl medium read || schema_acl domestic_medium 'read;create'
  for type in account scheduler_pool scheduler_pool_tree access_control_object; do
    schema_acl "$type" 'read;create'
  done
  schema_acl account_resource_usage_lease 'read;write;create'

  change create scheduler_pool_tree --attributes '{name=default;config={nodes_filter=""}}' --ignore-existing
  put_if_absent //sys/pool_trees/@default_tree default
  exists //sys/pools || change link //sys/pool_trees/default //sys/pools
  exists //sys/pool_trees/default/research ||
    change create scheduler_pool --attributes '{name=research;pool_tree=default}'
  change create map_node //home --ignore-existing

  put //sys/@cluster_connection {{ connection }}
  put //sys/@cluster_name {{ cluster_name }}
{% if admin %}

  if [[ -n ${ADMIN_LOGIN-} && -n ${ADMIN_PASSWORD-} && -n ${ADMIN_TOKEN-} ]]; then
    user "$ADMIN_LOGIN" superuser "$ADMIN_TOKEN" "$ADMIN_PASSWORD"
  else
    say "no administrator is created: the Secret of adminCredentials lacks a login, a password or a token"
  fi
{% endif %}
}
{% if media %}

# medium PATH_SEGMENT ATTRIBUTES
medium() {
  exists "//sys/media/$1" || change create domestic_medium --attributes "$2" || change create medium --attributes "$2"
  put_if_absent "//sys/accounts/sys/@resource_limits/disk_space_per_medium/$1" 1073741824
}
{% endif %}

wait_for "the masters" exists //sys

# A cluster that has run is locked again while cells are added. It must be neither reset nor unlocked.
is_new=false
if ! is_unlocked && ! { exists //sys/clusters/{{ cluster }} && exists //home; }; then
  is_new=true
  set_up_new_cluster
fi
{% for medium in media %}
medium {{ medium.segment }} {{ medium.attributes }}
{% endfor %}
{% if uploader %}

user robot-hydra-persistence-uploader ordinary "$USER_TOKEN"
exists //sys/admin/snapshots || change create map_node //sys/admin/snapshots --recursive --ignore-existing
grant //sys/admin/snapshots robot-hydra-persistence-uploader 'read;write;remove;create'
grant //sys/accounts/sys robot-hydra-persistence-uploader use
{% endif %}

if "$is_new"; then change remove //sys/@provision_lock --force; fi
