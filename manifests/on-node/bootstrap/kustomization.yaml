# oc kustomize manifests/on-node/bootstrap > /etc/kubernetes/manifests/master-dns.yaml
# The bootstrap node has no HAProxy: it takes the API VIP once its own API server is ready.
# Its kubelet joins no cluster, so the agent reads /etc/kubernetes/kubeconfig.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../worker
patches:
- target: {kind: Pod}
  patch: |
    - {op: replace, path: /spec/containers/0/args/0, value: --role=bootstrap}
    - {op: test, path: /spec/volumes/0/name, value: credentials}
    - {op: replace, path: /spec/volumes/0/hostPath/path, value: /etc/kubernetes}
