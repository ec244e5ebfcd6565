# A directory of its own, so that the release payload can have it beside AWS's.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- request.yaml
