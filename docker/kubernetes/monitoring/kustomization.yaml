# Has the Prometheus Operator scrape the exporters, under the job names that the rules expect.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - monitors.yaml
