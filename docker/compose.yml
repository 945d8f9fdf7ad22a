# The exporter, Prometheus and Grafana: docker compose -f docker/compose.yml up --build
#
# All three share the machine's network, so that the exporter reaches what the machine reaches, and each
# listens on loopback only.
name: cluster-exporter

x-service: &service
  network_mode: host
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  exporter:
    <<: *service
    image: cluster-exporter
    build: {context: .., dockerfile: docker/Dockerfile}
    command:
      - --config.file=/etc/cluster_exporter/cluster_exporter.yml
      - --web.listen-address=127.0.0.1:10140
    read_only: true
    # So that the host source sees the machine's cgroups and not only its own.
    cgroup: host
    volumes:
      - ../config/cluster_exporter.yml:/etc/cluster_exporter/cluster_exporter.yml:ro

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=127.0.0.1:9090
    volumes:
      - ../config/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../config/rules.yml:/etc/prometheus/rules.yml:ro
      - prometheus:/prometheus

  grafana:
    <<: *service
    image: grafana/grafana:12.2.0
    environment:
      GF_SERVER_HTTP_ADDR: 127.0.0.1
      GF_SERVER_HTTP_PORT: "3000"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/overview.json
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/cluster_exporter.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/cluster_exporter.yml:ro
      # One by one, because Grafana would also read the JSON files in dashboards/generator.
      - ../dashboards/finished.json:/etc/grafana/dashboards/finished.json:ro
      - ../dashboards/health.json:/etc/grafana/dashboards/health.json:ro
      - ../dashboards/idle.json:/etc/grafana/dashboards/idle.json:ro
      - ../dashboards/job.json:/etc/grafana/dashboards/job.json:ro
      - ../dashboards/jobs.json:/etc/grafana/dashboards/jobs.json:ro
      - ../dashboards/node.json:/etc/grafana/dashboards/node.json:ro
      - ../dashboards/nodes.json:/etc/grafana/dashboards/nodes.json:ro
      - ../dashboards/overview.json:/etc/grafana/dashboards/overview.json:ro
      - ../dashboards/queues.json:/etc/grafana/dashboards/queues.json:ro
      - ../dashboards/requests.json:/etc/grafana/dashboards/requests.json:ro
      - grafana:/var/lib/grafana

volumes:
  prometheus:
  grafana:
