addresses={{ addresses }}
cluster={{ cluster_name }}

# query_aco NAME [PERMISSIONS_OF_EVERYONE]
query_aco() {
  local acl=''
  [[ -z ${2-} ]] || acl=";principal_acl=[{action=allow;subjects=[everyone];permissions=[$2]}]"
  change create access_control_object --attributes "{name=\"$1\";namespace=queries$acl}" --ignore-existing
}

wait_for "the masters to be set up" is_unlocked
user query_tracker superuser "${YT_TOKEN-}"
engine="{default_cluster=$cluster}"
change create document //sys/query_tracker/config --recursive --ignore-existing \
  --attributes "{value={query_tracker={ql_engine=$engine;chyt_engine=$engine;spyt_engine=$engine}}}"

entry=//sys/@cluster_connection/query_tracker
if exists "$entry/stages/production"; then
  put "$entry/stages/production/channel/addresses" "$addresses" --recursive
else
  put "$entry" "{stages={production={root=\"//sys/query_tracker\";user=query_tracker;channel={addresses=$addresses}}}}"
fi
publish_connection {{ cluster }}

owner='{action=allow;subjects=[owner];permissions=[read;write;administer;remove];inheritance_mode=immediate_descendants_only}'
users='{action=allow;subjects=[users];permissions=[modify_children];inheritance_mode=object_only}'
change create access_control_object_namespace --attributes "{name=queries;acl=[$owner;$users]}" --ignore-existing
query_aco nobody
query_aco everyone 'read;use'
query_aco everyone-use use
query_aco everyone-share 'read;use'

if has_program init_query_tracker_state; then
  wait_for "the tablet cells of the bundle sys" has_healthy_cells
  wait_for "the HTTP proxies to take this Job's token" serves {{ proxy }}
  init_query_tracker_state --force --latest --proxy {{ proxy }}
else
  say "this image has no init_query_tracker_state, so no table is made"
fi
