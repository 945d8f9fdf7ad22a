apiVersion: v1
kind: Namespace
metadata:
  name: cluster-exporter
  labels:
    # The DaemonSet needs the node's network and cgroups. The Deployment meets the `restricted` standard.
    pod-security.kubernetes.io/enforce: privileged
