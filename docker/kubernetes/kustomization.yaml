apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - base

# Optional; docs/install.md says what each needs.
components: []  # [gpus, monitoring]

# No image is published. Build docker/Dockerfile, push it, and name it here.
images:
  - name: cluster-exporter
    newName: registry.example/cluster-exporter
    newTag: 0.1.0
