# shellcheck shell=bash
# CI's fetched branch, which here follows the local one.
git init --quiet --initial-branch main
git symbolic-ref refs/remotes/origin/main refs/heads/main
