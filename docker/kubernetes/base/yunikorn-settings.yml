sources:
  - type: yunikorn
    cluster: kubernetes
    urls: [http://yunikorn-service.yunikorn:9080]
    # Use from the DaemonSet. Node names must resolve from a pod.
    host_exporters: {url: "http://{node}:10140"}
    # Use from metrics-server, for pods that the DaemonSet does not measure. Remove it if you run none.
    metrics_api: {enabled: true}
