# oc apply --server-side -k manifests/aws
# OpenShift on AWS, with keys from the cloud credential operator.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../base
- credentials.yaml
