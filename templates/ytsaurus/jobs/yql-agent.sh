addresses={{ addresses }}

wait_for "the masters to be set up" is_unlocked
user yql_agent superuser "$USER_TOKEN"
change create document //sys/yql_agent/config --attributes '{value={}}' --recursive --ignore-existing

# Once the entry is there, the Cypress patch keeps its addresses up to date.
entry=//sys/@cluster_connection/yql_agent
if exists "$entry/stages/production/channel"; then
  put "$entry/stages/production/channel/disable_balancing_on_single_address" %false
else
  put "$entry" "{stages={production={channel={disable_balancing_on_single_address=%false;addresses=$addresses}}}}"
fi
publish_connection {{ cluster }}
{% if dq %}

user yql_agent_exec ordinary "$EXEC_TOKEN"
change create map_node //sys/yql_agent/dq --ignore-existing
grant //sys/yql_agent/dq yql_agent_exec 'create;read;remove;write'
grant //sys/accounts/sys yql_agent_exec use
{% endif %}
