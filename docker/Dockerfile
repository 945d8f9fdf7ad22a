# From the repository's root: docker build -f docker/Dockerfile -t cluster-exporter .
FROM debian:bookworm-slim AS build
COPY . /src
RUN /src/scripts/package deb

FROM debian:bookworm-slim
COPY --from=build /src/dist /tmp/dist
RUN apt-get update \
 && apt-get install --yes --no-install-recommends /tmp/dist/*.deb \
 && rm -rf /tmp/dist /var/lib/apt/lists/*
# A number, so that Kubernetes can tell that it is not root.
USER 65534:65534
EXPOSE 10140
ENTRYPOINT ["cluster_exporter"]
CMD ["--config.file", "/etc/cluster_exporter/cluster_exporter.yml", "--web.listen-address", ":10140"]
