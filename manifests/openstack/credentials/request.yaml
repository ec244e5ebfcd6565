# OpenStack's request cannot list permissions: the Secret is a copy of the cluster's credentials.
apiVersion: cloudcredential.openshift.io/v1
kind: CredentialsRequest
metadata:
  name: openshift-master-dns-openstack
  namespace: openshift-cloud-credential-operator
spec:
  secretRef: {name: openstack-credentials, namespace: openshift-master-dns}
  serviceAccountNames: [master-dns-operator]
  providerSpec:
    apiVersion: cloudcredential.openshift.io/v1
    kind: OpenStackProviderSpec
