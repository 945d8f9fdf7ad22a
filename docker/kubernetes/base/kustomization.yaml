apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: cluster-exporter

resources:
  - namespace.yaml
  - rbac.yaml
  - yunikorn.yaml
  - hosts.yaml

configMapGenerator:
  - name: cluster-exporter-yunikorn
    files: [cluster_exporter.yml=yunikorn-settings.yml]
  - name: cluster-exporter-hosts
    files: [cluster_exporter.yml=hosts-settings.yml]

labels:
  - pairs: {app.kubernetes.io/name: cluster-exporter}
    includeSelectors: true
