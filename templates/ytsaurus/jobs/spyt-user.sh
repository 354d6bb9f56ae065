wait_for "the masters to be set up" is_unlocked
user spyt_releaser superuser "$USER_TOKEN"
{% if versions %}

{% if has_query_tracker %}
# The query tracker's Job writes its defaults only into a new document.
wait_for "the query tracker's config" exists //sys/query_tracker/config
{% else %}
change create document //sys/query_tracker/config --attributes '{value={}}' --recursive --ignore-existing
{% endif %}
put //sys/query_tracker/config/query_tracker/spyt_connect_engine {{ versions }} --recursive
{% endif %}
