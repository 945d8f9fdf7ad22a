# Scrapes an exporter on this machine, and through it the host exporters on the workers.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - rules.yml

scrape_configs:
  # The exporter beside the scheduler. Its own `cluster` label stands.
  - job_name: cluster_exporter
    honor_labels: true
    static_configs:
      - targets: [127.0.0.1:10140]

  # The workers of every source that has `host_exporters`. The scheduler's names for the cluster and the node
  # replace the worker's own, so that both exporters' series agree.
  - job_name: cluster_exporter_hosts
    http_sd_configs:
      - url: http://127.0.0.1:10140/sd
    metric_relabel_configs:
      - {action: labeldrop, regex: exported_(cluster|node)}
