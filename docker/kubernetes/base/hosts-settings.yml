sources:
  - type: host
    cluster: kubernetes
    cgroupfs: /host/cgroup
