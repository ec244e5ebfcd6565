apiVersion: v1
kind: ServiceAccount
metadata:
  name: master-dns-metrics-reader
  namespace: openshift-master-dns
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: master-dns-metrics-reader
  namespace: openshift-master-dns
  annotations:
    kubernetes.io/service-account.name: master-dns-metrics-reader
