# What a node must know before it can reach the API server. Put in your own names and addresses.
# Each node gets it in /etc/master-dns; apply the same config to the cluster too.
apiVersion: masterdns.operator.openshift.io/v1alpha1
kind: MasterDNSOperatorConfig
metadata:
  name: instance
spec:
  clusterName: c
  baseDomain: example.test
  naming: Subdomain
  machineNetworks: [192.0.2.0/24]
  api:
    targets: [192.0.2.5]
  ingress:
    targets: [192.0.2.6]
  nodeRecords: Enabled
