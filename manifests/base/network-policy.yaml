# Egress is open: the API server, providers, nameservers and proxy are known only at run time.
# The probes need no rule, since a policy never keeps a pod's own node out.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: master-dns-operator
  namespace: openshift-master-dns
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: master-dns-operator}
  policyTypes: [Ingress, Egress]
  ingress:
  - ports: [{port: 8443, protocol: TCP}]
  egress: [{}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: master-dns-agent
  namespace: openshift-master-dns
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: master-dns-agent}
  policyTypes: [Ingress, Egress]
  ingress:
  - ports: [{port: 5353, protocol: UDP}, {port: 5353, protocol: TCP}, {port: 8443, protocol: TCP}]
  egress: [{}]
