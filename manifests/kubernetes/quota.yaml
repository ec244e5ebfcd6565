# Some clusters admit a critical pod only into a namespace that has a quota for its priority class.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: critical-pods
  namespace: openshift-master-dns
spec:
  hard: {pods: "100"}
  scopeSelector:
    matchExpressions: [{scopeName: PriorityClass, operator: In, values: [system-cluster-critical]}]
