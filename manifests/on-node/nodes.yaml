# The static pods' mirrors. They use the host's network, which the operator's namespace forbids.
apiVersion: v1
kind: Namespace
metadata:
  name: openshift-master-dns-node
  annotations:
    openshift.io/node-selector: ""
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    security.openshift.io/scc.podSecurityLabelSync: "false"
---
# A static pod can have no ServiceAccount, so the agent uses its kubelet's credentials. Both roles only read.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: master-dns-agent-nodes
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: master-dns-agent}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: master-dns-agent-nodes
  namespace: openshift-master-dns
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: master-dns-agent}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes"}
