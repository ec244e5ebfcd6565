# kubectl apply --server-side -k manifests/kubernetes
# Plain Kubernetes, including a management cluster whose own control plane is hosted and has no Nodes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../base
- quota.yaml
patches:
- path: operator.yaml
