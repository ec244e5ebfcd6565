# oc apply --server-side -k manifests
# This installs the operator on OpenShift or plain Kubernetes. The directories beside base are overlays.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- base
