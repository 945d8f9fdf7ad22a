# For `metrics_api` alone. YuniKorn's API and the host source need no account.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cluster-exporter
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cluster-exporter
rules:
  - apiGroups: [metrics.k8s.io]
    resources: [pods, nodes]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cluster-exporter
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-exporter}
subjects:
  - {kind: ServiceAccount, name: cluster-exporter}
