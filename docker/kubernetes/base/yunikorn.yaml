apiVersion: apps/v1
kind: Deployment
metadata:
  name: cluster-exporter-yunikorn
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: scheduler}
  template:
    metadata:
      labels: {app.kubernetes.io/component: scheduler}
    spec:
      serviceAccountName: cluster-exporter
      nodeSelector: {kubernetes.io/os: linux}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: exporter
          image: cluster-exporter
          ports:
            - {name: metrics, containerPort: 10140}
          readinessProbe:
            httpGet: {path: /-/ready, port: metrics}
          livenessProbe:
            httpGet: {path: /-/healthy, port: metrics}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/cluster_exporter, readOnly: true}
      volumes:
        - name: settings
          configMap: {name: cluster-exporter-yunikorn}
---
apiVersion: v1
kind: Service
metadata:
  name: cluster-exporter
  labels: {app.kubernetes.io/component: scheduler}
spec:
  selector: {app.kubernetes.io/component: scheduler}
  ports:
    - {name: metrics, port: 10140, targetPort: metrics}
