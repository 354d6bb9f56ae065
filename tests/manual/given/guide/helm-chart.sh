# shellcheck shell=bash
# What the first step leaves: a repository with the chart, for which the tests have a stand-in.
git init --quiet --initial-branch main
mkdir charts
cp -R deploy/../tests/project/kube-starrocks charts/
