# shellcheck shell=bash
# The reader has applied the spec of the first guide.
mkdir specs
offprint init starrocks | sed 's/replicas: 3/replicas: 1/' >specs/olap.yaml
kubectl create namespace retired
offprint apply specs --name olap -n retired
