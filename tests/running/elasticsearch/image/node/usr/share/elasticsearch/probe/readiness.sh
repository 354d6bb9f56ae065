#!/bin/bash
# Stands in for the image's probe, which needs the security index and the image's templates, and so a master.
base=https://localhost:9200
es_util --query=.security/security/config --head --fail --fail-early --max-time "$READINESS_PROBE_TIMEOUT" \
  "$base/_template/common.settings.project.template.json" >/dev/null
