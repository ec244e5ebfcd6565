apiVersion: v1
kind: ServiceAccount
metadata:
  name: master-dns-agent
  namespace: openshift-master-dns
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: master-dns-agent
rules:
- apiGroups: [masterdns.operator.openshift.io]
  resources: [masterdnsoperatorconfigs]
  verbs: [list, watch]
# These two tell a person's deletion of a DNSEndpoint from an uninstall.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [dnsendpoints.masterdns.operator.openshift.io]
  verbs: [get]
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [openshift-master-dns]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: master-dns-agent
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: master-dns-agent}
subjects:
- {kind: ServiceAccount, name: master-dns-agent, namespace: openshift-master-dns}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: master-dns-agent
  namespace: openshift-master-dns
rules:
- apiGroups: [masterdns.operator.openshift.io]
  resources: [dnsendpoints]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: master-dns-agent
  namespace: openshift-master-dns
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: master-dns-agent}
subjects:
- {kind: ServiceAccount, name: master-dns-agent, namespace: openshift-master-dns}
