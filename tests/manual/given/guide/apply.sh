# shellcheck shell=bash
# The reader has the spec of the first guide.
mkdir specs
offprint init starrocks | sed 's/replicas: 3/replicas: 1/' >specs/olap.yaml
