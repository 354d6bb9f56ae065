wait_for "the masters to be set up" is_unlocked

# The versions are written once for each value, since another Spyt or an administrator may set others later.
noted=//sys/@offprint_spyt_{{ name }}
if exists "$noted"; then
  is_done=$(json "$noted" | jq --argjson wanted {{ versions_as_json }} '. == $wanted')
else
  # A token that is registered with no note is the operator's work. An error would show its hash.
  is_done=$(yt exists --path="//sys/cypress_tokens/$(sha256 "$USER_TOKEN")/@user" 2>/dev/null) || {
    say "cannot tell whether the token is registered"
    exit 1
  }
  if [[ $is_done == true ]]; then put "$noted" {{ versions }}; fi
fi

if [[ $is_done != true ]]; then
{% if each_version %}
{% if has_query_tracker %}
  # The query tracker's Job writes its defaults only into a new document.
  wait_for "the query tracker's config" exists //sys/query_tracker/config
{% else %}
  change create document //sys/query_tracker/config --attributes '{value={}}' --recursive --ignore-existing
{% endif %}
  engine=//sys/query_tracker/config/query_tracker/spyt_connect_engine
{% for key, value in each_version %}
  put "$engine/{{ key }}" {{ value }} --recursive
{% endfor %}
{% endif %}
  put "$noted" {{ versions }}
fi

user spyt_releaser superuser "$USER_TOKEN"
