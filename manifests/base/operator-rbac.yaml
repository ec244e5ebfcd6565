apiVersion: v1
kind: ServiceAccount
metadata:
  name: master-dns-operator
  namespace: openshift-master-dns
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: master-dns-operator
rules:
- apiGroups: [masterdns.operator.openshift.io]
  resources: [masterdnsoperatorconfigs]
  verbs: [list, watch, create]
- apiGroups: [masterdns.operator.openshift.io]
  resources: [masterdnsoperatorconfigs/status]
  verbs: [update]
# Members.
- apiGroups: [machine.openshift.io]
  resources: [machines, controlplanemachinesets]
  verbs: [list, watch]
- apiGroups: [cluster.x-k8s.io]
  resources: [machines, clusters]
  verbs: [list, watch]
- apiGroups: [controlplane.cluster.x-k8s.io]
  resources: [kubeadmcontrolplanes]
  verbs: [list, watch]
- apiGroups: [cluster.k8s.io]
  resources: [machines]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
# Which APIs are installed, and whether a deletion is part of an uninstall.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch]
# Discovery, and the cluster's proxy.
- apiGroups: [config.openshift.io]
  resources: [infrastructures, dnses, proxies]
  resourceNames: [cluster]
  verbs: [list, watch]
# The operator's health, for `oc get clusteroperators`.
- apiGroups: [config.openshift.io]
  resources: [clusteroperators]
  verbs: [create]
- apiGroups: [config.openshift.io]
  resources: [clusteroperators, clusteroperators/status]
  resourceNames: [master-dns]
  verbs: [get, update]
# Who may read the metrics.
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: master-dns-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: master-dns-operator}
subjects:
- {kind: ServiceAccount, name: master-dns-operator, namespace: openshift-master-dns}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: master-dns-operator
  namespace: openshift-master-dns
rules:
- apiGroups: [masterdns.operator.openshift.io]
  resources: [dnsendpoints]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [masterdns.operator.openshift.io]
  resources: [dnsendpoints/status]
  verbs: [update]
- apiGroups: [""]
  resources: [secrets]
  verbs: [list, watch]
# The agent's address, which the coreDNS provider must find without cluster DNS.
- apiGroups: [""]
  resources: [services]
  resourceNames: [master-dns-agent]
  verbs: [list, watch]
# The note that the first install has happened.
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [master-dns-installed]
  verbs: [get]
- apiGroups: [""]
  resources: [configmaps, events]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [master-dns-operator]
  verbs: [get, watch, update]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [trusted-ca]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: master-dns-operator
  namespace: openshift-master-dns
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: master-dns-operator}
subjects:
- {kind: ServiceAccount, name: master-dns-operator, namespace: openshift-master-dns}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: master-dns-operator
  namespace: kube-system
rules:
# The install config and kubeadm's config, for the cluster's name and its control-plane endpoint.
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [cluster-config-v1, kubeadm-config]
  verbs: [list, watch]
# The externalDNS provider's mirror, which must outlive an uninstall.
- apiGroups: [externaldns.k8s.io]
  resources: [dnsendpoints]
  verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: master-dns-operator
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: master-dns-operator}
subjects:
- {kind: ServiceAccount, name: master-dns-operator, namespace: openshift-master-dns}
