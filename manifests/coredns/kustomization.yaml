# oc apply --server-side -k manifests/coredns
# The operator, and the agent serving the internal names behind the Service master-dns-agent.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../base
- agent.yaml
