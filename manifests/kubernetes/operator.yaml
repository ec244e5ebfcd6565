apiVersion: apps/v1
kind: Deployment
metadata:
  name: master-dns-operator
  namespace: openshift-master-dns
spec:
  template:
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: null
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            preference:
              matchExpressions: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]
      # OpenShift would choose these itself.
      securityContext: {runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532}
