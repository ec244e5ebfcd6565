# Authorities to trust for the providers, as PEM under the key ca-bundle.crt. OpenShift fills it in; elsewhere you may.
apiVersion: v1
kind: ConfigMap
metadata:
  name: trusted-ca
  namespace: openshift-master-dns
  labels:
    config.openshift.io/inject-trusted-cabundle: "true"
  annotations:
    release.openshift.io/create-only: "true"
