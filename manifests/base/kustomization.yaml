apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace.yaml
- crds/masterdns.operator.openshift.io_dnsendpoints.yaml
- crds/masterdns.operator.openshift.io_masterdnsoperatorconfigs.yaml
- operator-rbac.yaml
- trusted-ca.yaml
- network-policy.yaml
- metrics.yaml
- operator.yaml
- agent-rbac.yaml
