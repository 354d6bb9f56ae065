"""Real Elasticsearch with the security plugin, behind a stand-in for OpenShift's proxy."""
