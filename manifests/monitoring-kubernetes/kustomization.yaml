# kubectl apply --server-side -k manifests/monitoring-kubernetes
# manifests/monitoring, for kube-prometheus. It leaves the base out, so that it can follow any other overlay.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../monitoring
- reader.yaml
patches:
- target: {kind: RoleBinding}
  patch: |
    - {op: replace, path: /subjects/0, value: {kind: ServiceAccount, name: prometheus-k8s, namespace: monitoring}}
- target: {kind: ClusterRoleBinding}
  patch: |
    - {op: replace, path: /subjects/0, value: {kind: ServiceAccount, name: master-dns-metrics-reader, namespace: openshift-master-dns}}
# With no service CA the certificates are self-signed. So Prometheus sends a token that can only read metrics, and not its own.
- target: {kind: ServiceMonitor}
  patch: |
    - {op: remove, path: /spec/endpoints/0/bearerTokenFile}
    - {op: add, path: /spec/endpoints/0/authorization, value: {credentials: {name: master-dns-metrics-reader, key: token}}}
    - {op: replace, path: /spec/endpoints/0/tlsConfig, value: {insecureSkipVerify: true}}
- target: {kind: ConfigMap}
  patch: |
    - {op: replace, path: /metadata/namespace, value: openshift-master-dns}
    - {op: replace, path: /metadata/labels, value: {grafana_dashboard: "1"}}
