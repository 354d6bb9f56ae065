# One image for Argo CD's sidecar, for `offprint watch` (deploy/watcher) and for running offprint by itself. It has
# not been built or run in CI, which has no container engine.
FROM rust:1-alpine AS build
RUN apk add --no-cache musl-dev
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /out

# offprint runs kustomize and Helm for the sources that need them.
FROM alpine:3.22
RUN apk add --no-cache helm kustomize
COPY --from=build /out/bin/offprint /usr/local/bin/offprint
COPY LICENSE NOTICE /usr/share/licenses/offprint/
# Argo CD shares the plugin's socket with this user.
USER 999:999
ENTRYPOINT ["offprint"]
