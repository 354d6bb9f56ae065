# shellcheck shell=bash
# What `flux bootstrap` leaves, without the controllers: a namespace, and a clone that can be pushed.
kubectl create namespace flux-system --dry-run=client -o yaml | kubectl apply -f -
kubectl -n flux-system delete secret sops-age --ignore-not-found
git init --quiet --bare ~/origin.git
git init --quiet
git remote add origin ~/origin.git
git commit --quiet --allow-empty --message "Add Flux"
git push --quiet --set-upstream origin main
