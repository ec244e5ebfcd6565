# oc apply --server-side -k manifests/monitoring
# For OpenShift's cluster monitoring. It leaves the base out, so that it can follow any other overlay.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- rbac.yaml
- servicemonitors.yaml
- alerts.yaml
configMapGenerator:
- name: grafana-dashboard-master-dns
  namespace: openshift-config-managed
  files: [master-dns.json]
  options:
    disableNameSuffixHash: true
    labels: {console.openshift.io/dashboard: "true"}
