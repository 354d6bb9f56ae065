# shellcheck shell=bash
# The reader's current namespace has the Secret of the StarRocks starter.
kubectl create namespace backup
kubectl config set-context --current --namespace backup
offprint init starrocks | offprint secrets - -n backup | kubectl create -f -
