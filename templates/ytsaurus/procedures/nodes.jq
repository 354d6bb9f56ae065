# Sorts the entries of //sys/cluster_nodes into those that stay, those that leave, and those of others.

# The comment on our maintenance requests, which tells them from a person's.
def mark: "offprint drain";

def counts:
  [splits(" ") | select(. != "") | split("=")
    | {key: .[0], value: (if .[1] == "auto" then infinite else .[1] | tonumber end)}]
  | from_entries;
def wanted: env.OFFPRINT_PODS | counts;
def before: env.OFFPRINT_PODS_BEFORE // "" | counts;
def is_anyone_leaving: any(before | to_entries[]; .value > (wanted[.key] // 0));

def pod: (capture("^(?<workload>.+)-(?<ordinal>[0-9]+)$") | .ordinal |= tonumber) // null;
def is_among($counts): . != null and .ordinal < ($counts[.workload] // 0);

# The address of a pod is POD.SERVICE.NAMESPACE.svc.DOMAIN:PORT.
def pod_by_address:
  .name | sub(":[0-9]+$"; "") | split(".") | if (.[2:] | join(".")) == env.SERVICE_DOMAIN then .[0] | pod else null end;

# It finds a pod on the host's network too, but a pod of another Kubernetes cluster may say the same. So nothing
# is changed on its word.
def pod_by_annotation:
  .annotations
  | if .k8s_pod_namespace == (env.SERVICE_DOMAIN | split(".")[0]) then .k8s_pod_name // "" | pod else null end;

def described:
  if .state == null or .maintenance_requests == null then error("\(.name) lacks an attribute") else . end
  | .pod = pod_by_address
  | .marks = [.maintenance_requests | to_entries[] | select(.value.comment == mark) | .key];

# A remote group may share the namespace, so a group that has left the spec is known by the record or by our mark.
def is_unwanted:
  .pod != null and (.pod | is_among(wanted) | not)
  and ((wanted + before)[.pod.workload] != null or .marks != []);

def is_leaving: is_unwanted and (.state != "offline" or (.pod | is_among(before)));
def is_data_node: .pod.workload | startswith("dnd");
def maintenance_type: if is_data_node then "decommission" else "disable_scheduler_jobs" end;

def number: if type == "number" then . else error("a count is missing") end;
# The node's own count. `chunk_replica_count` lacks what secondary cells have yet to tell the primary.
def chunk_count: .statistics.total_stored_chunk_count | number;

# What a leaving node still has. One that is registering has not told of its chunks yet.
def remainder:
  if .state == "offline" then {count: 0}
  elif .state != "online" then {count: 1, text: "\(.name) is \(.state)"}
  elif is_data_node then
    chunk_count as $chunks | (.statistics.total_session_count | number) as $sessions
    | {count: ($chunks + $sessions), text: "\(.name) has \($chunks) chunks and \($sessions) write sessions"}
  else (.resource_usage.user_slots | number) as $jobs | {count: $jobs, text: "\(.name) runs \($jobs) jobs"}
  end;

# The data nodes with chunks that seem to be leaving pods, under another address than the pod's.
def strangers:
  map(.pod) as $known
  | .[] | select(.pod == null and .state != "offline")
  | pod_by_annotation as $pod
  | select($pod | is_among(before) and (is_among(wanted) | not) and (.workload | startswith("dnd")))
  | select(all($known[]; . != $pod) and chunk_count > 0);

def locations: .statistics | (.chunk_locations // .locations)[];
def takers: map(select(.state == "online" and any(.flavors[]; . == "data") and (.decommissioned or is_leaving | not)));

def lack_of_space:
  [takers[] | locations | select(.enabled)] as $free
  | [.[] | select(is_leaving and is_data_node and .state == "online") | locations] | group_by(.medium_name)[]
  | .[0].medium_name as $medium | (map(.used_space | number) | add) as $used
  | ([$free[] | select(.medium_name == $medium) | .available_space | number] | add // 0) as $room
  | select($used > $room)
  | "the medium \($medium) has \($used) bytes to move, and \($room) free on the nodes that stay";

# It takes the list of bundles.
def lack_of_nodes($takers):
  .[] | select(.tablet_cell_count > 0) | .options.changelog_replication_factor as $copies | select($copies > $takers)
  | "the bundle \(.name) keeps \($copies) copies of its changelogs, and \($takers) online data nodes would stay";

# For each wanted pod that has ever registered, its node: the one that is up, if it has had several addresses.
def members:
  map(.member = (.pod // pod_by_annotation) | select(.member | is_among(wanted))) | group_by(.member)
  | map(max_by([.pod != null, .state == "online"]) | select(.decommissioned and .state == "offline" | not));

def are_all_down: . != [] and all(.[]; .state != "online");

# Kubernetes replaces the highest ordinal first, so the change mends these before it stops another.
# Any group may be the one that changes, so it must hold for each.
def are_only_the_last_down:
  . != [] and all(group_by(.member.workload)[];
    map(select(.state == "online").member.ordinal) as $up | map(select(.state != "online").member.ordinal)
    | . != [] and min > ($up | max // -1));
