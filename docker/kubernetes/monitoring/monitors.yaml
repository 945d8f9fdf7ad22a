apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: cluster-exporter
  namespace: cluster-exporter
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: cluster-exporter, app.kubernetes.io/component: scheduler}
  endpoints:
    - port: metrics
      honorLabels: true
      relabelings:
        - {targetLabel: job, replacement: cluster_exporter}
        # On our series, `namespace` is the job's and not the exporter's.
        - {action: labeldrop, regex: namespace|pod|container|service|endpoint}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: cluster-exporter-hosts
  namespace: cluster-exporter
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: cluster-exporter, app.kubernetes.io/component: host}
  podMetricsEndpoints:
    - port: metrics
      relabelings:
        - {targetLabel: job, replacement: cluster_exporter_hosts}
        # The scheduler's names replace the node's own, so that both exporters' series agree.
        - {targetLabel: cluster, replacement: kubernetes}
        - {targetLabel: node, sourceLabels: [__meta_kubernetes_pod_node_name]}
        - {action: labeldrop, regex: namespace|pod|container|endpoint}
      metricRelabelings:
        - {action: labeldrop, regex: exported_(cluster|node)}
