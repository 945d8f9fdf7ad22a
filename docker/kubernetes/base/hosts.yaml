apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cluster-exporter-hosts
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: host}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels: {app.kubernetes.io/component: host}
    spec:
      automountServiceAccountToken: false
      # The other exporter finds these by their nodes' names. Whoever reaches a node can read them too.
      hostNetwork: true
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - operator: Exists
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: exporter
          image: cluster-exporter
          ports:
            - {name: metrics, containerPort: 10140}
          livenessProbe:
            httpGet: {path: /-/healthy, port: metrics}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/cluster_exporter, readOnly: true}
            - {name: cgroups, mountPath: /host/cgroup, readOnly: true}
      volumes:
        - name: settings
          configMap: {name: cluster-exporter-hosts}
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
