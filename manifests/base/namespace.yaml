apiVersion: v1
kind: Namespace
metadata:
  name: openshift-master-dns
  annotations:
    # Without this, a cluster's default node selector would keep the pods off the control plane.
    openshift.io/node-selector: ""
  labels:
    openshift.io/cluster-monitoring: "true"
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
