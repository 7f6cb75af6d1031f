# assay and git. To have your agent in the image too, give its image as BASE_IMAGE: one that has git, or apt-get.
ARG GO_IMAGE=docker.io/library/golang:1.26
ARG BASE_IMAGE=docker.io/library/debian:trixie-slim

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY . .
RUN make build

FROM ${BASE_IMAGE}
USER 0
RUN command -v git || { apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*; }
RUN useradd --uid 10001 --user-group --create-home assay && install -d -o assay -g assay /work
COPY --from=build /src/bin/assay /usr/local/bin/assay
# A number, so that Kubernetes can tell that it is not root.
USER 10001
WORKDIR /work
ENTRYPOINT ["assay"]
CMD ["--help"]
