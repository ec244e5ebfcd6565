apiVersion: v1
kind: Service
metadata:
  name: master-dns-operator
  namespace: openshift-master-dns
  labels: {app.kubernetes.io/name: master-dns-operator}
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: master-dns-operator-tls
spec:
  selector: {app.kubernetes.io/name: master-dns-operator}
  ports:
  - {name: metrics, port: 8443, targetPort: metrics}
---
# Bind this to whoever may read the operator's and the agent's metrics.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: master-dns-metrics-reader
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
