apiVersion: 1
providers:
  - name: cluster_exporter
    type: file
    folder: Cluster
    options:
      path: /etc/grafana/dashboards
