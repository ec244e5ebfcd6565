# oc kustomize manifests/on-node/worker > /etc/kubernetes/manifests/master-dns.yaml
# A worker has no HAProxy, and its keepalived has only the ingress VIP.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../master
patches:
- target: {kind: Pod}
  patch: |
    - {op: test, path: /spec/containers/0/args/0, value: --role=master}
    - {op: replace, path: /spec/containers/0/args/0, value: --role=worker}
    - {op: test, path: /spec/containers/1/name, value: haproxy}
    - {op: remove, path: /spec/containers/1}
