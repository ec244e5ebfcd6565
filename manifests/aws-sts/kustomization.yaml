# oc apply --server-side -k manifests/aws-sts
# OpenShift on AWS with short-lived credentials. The role is yours to create and name: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../aws
patches:
- path: token.yaml
- target: {kind: CredentialsRequest}
  patch: |
    - {op: add, path: /spec/cloudTokenPath, value: /var/run/secrets/openshift/serviceaccount/token}
