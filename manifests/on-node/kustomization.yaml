# oc apply --server-side -k manifests/on-node
# The operator, and what the agents on the nodes need of the cluster. The static pods are in master, worker and
# bootstrap, and reach the nodes as files: see docs/node-stack.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../base
- nodes.yaml
