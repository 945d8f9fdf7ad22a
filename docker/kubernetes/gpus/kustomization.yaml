# Lets the DaemonSet read NVIDIA GPUs and tell which pod holds each.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - path: hosts.yaml
