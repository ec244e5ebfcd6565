apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: master-dns-operator
  namespace: openshift-master-dns
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: master-dns-operator}
  endpoints:
  - port: metrics
    scheme: https
    interval: 30s
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    tlsConfig:
      caFile: /etc/prometheus/configmaps/serving-certs-ca-bundle/service-ca.crt
      serverName: master-dns-operator.openshift-master-dns.svc
---
# This finds nothing unless manifests/coredns is applied.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: master-dns-agent
  namespace: openshift-master-dns
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: master-dns-agent}
  endpoints:
  - port: metrics
    scheme: https
    interval: 30s
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    tlsConfig:
      caFile: /etc/prometheus/configmaps/serving-certs-ca-bundle/service-ca.crt
      serverName: master-dns-agent.openshift-master-dns.svc
