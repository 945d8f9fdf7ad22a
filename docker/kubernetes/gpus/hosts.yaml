apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cluster-exporter-hosts
spec:
  template:
    spec:
      # The driver names the processes on a GPU by the node's process ids.
      hostPID: true
      # Only root can read the kubelet's list of which pod holds which device.
      securityContext: {runAsNonRoot: false, runAsUser: 0}
      containers:
        - name: exporter
          # NVIDIA's container runtime then adds the devices and its library, without taking a GPU from jobs.
          env:
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
          volumeMounts:
            - {name: device-plugins, mountPath: /var/lib/kubelet/device-plugins, readOnly: true}
      volumes:
        - name: device-plugins
          hostPath: {path: /var/lib/kubelet/device-plugins, type: Directory}
