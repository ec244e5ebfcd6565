apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata:
  name: master-dns
spec: {}
status:
  versions:
  - {name: operator, version: 0.0.1-snapshot}
  # So that must-gather finds the pods of an operator that never started.
  relatedObjects:
  - {group: "", resource: namespaces, name: openshift-master-dns}
