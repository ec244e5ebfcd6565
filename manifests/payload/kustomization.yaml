# The image's /manifests, for an OpenShift release payload. It is for the cluster-version operator, and not to apply.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# The cluster-version operator applies in this order, and waits at the ClusterOperator.
sortOptions: {order: fifo}
resources:
- ../aws-sts
- ../openstack/credentials
- ../monitoring
- clusteroperator.yaml
commonAnnotations:
  include.release.openshift.io/self-managed-high-availability: "true"
# `oc adm release new` replaces this text, as image-references lists it, and the version below.
images:
- {name: master-dns-operator, newName: registry.invalid/master-dns-operator, newTag: latest}
patches:
- target: {kind: Deployment}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/env, value: [{name: RELEASE_VERSION, value: 0.0.1-snapshot}]}
- target: {kind: CredentialsRequest}
  patch: |
    - {op: add, path: /metadata/annotations, value: {capability.openshift.io/name: CloudCredential}}
- target: {kind: ConfigMap, name: grafana-dashboard-master-dns}
  patch: |
    - {op: add, path: /metadata/annotations, value: {capability.openshift.io/name: Console}}
