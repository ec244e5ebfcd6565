# Every later release must read this whole. Do not change it: a new field goes into a new file.
apiVersion: masterdns.operator.openshift.io/v1alpha1
kind: MasterDNSOperatorConfig
metadata:
  name: instance
spec:
  managementState: Managed
  automaticUpdates: false
  logLevel: debug
  clusterName: c
  clusterNamespace: clusters
  baseDomain: example.test
  naming: Subdomain
  ownerID: c-x7k2p
  ttlSeconds: 30
  machineNetworks: [192.0.2.0/24, "2001:db8::/64"]
  api:
    targets: [192.0.2.5, "2001:db8::5"]
    externalTargets: [lb.example.net]
    bootstrapAddresses: [192.0.2.9]
    probe: {port: 6443, periodSeconds: 5}
  apiInt: {targets: [192.0.2.4]}
  ingress: {targets: [192.0.2.6], externalTargets: [203.0.113.6]}
  nodeRecords: Enabled
  fleet:
    clusterSelector: {matchLabels: {dns: managed}}
    namespaceSelector: {matchExpressions: [{key: team, operator: In, values: [a, b]}]}
    machineNetworks: [198.51.100.0/24]
  maxDeletedPercent: 20
  providers:
  - name: private
    view: Internal
    nameservers: ["192.0.2.53:53"]
    route53:
      zoneID: Z1
      zone: c.example.test
      secretRef: {name: aws-credentials}
      roleARN: arn:aws:iam::123456789012:role/dns
      region: us-east-2
      endpoint: https://route53.example.test
  - name: tagged
    route53: {zoneTags: {Name: c-x7k2p-int}}
  - name: public
    view: External
    designate: {cloud: openstack, secretRef: {name: openstack-credentials}, zone: example.test}
  - name: bind
    rfc2136: {server: "192.0.2.53:53", zone: example.test, secretRef: {name: tsig}}
  - name: other
    webhook: {url: "http://localhost:8888", zone: example.test}
  - name: cloud
    externalDNS: {namespace: external-dns}
  - name: nodes
    coreDNS: {}
  onNode:
    mdns: Enabled
    loadBalancer: Disabled
    controlPlaneSize: 3
    clientNetworks: [198.51.100.0/24]
    dnsVIPs: [192.0.2.7]
    ingressNodes: [192.0.2.31]
    routerIDs: {api: 11, ingress: 12, dns: 13}
  imagePullSpec: master-dns:latest
  imagePullPolicy: Always
  version: "4.0"
  logging: {level: 4, vmodule: operator=5}
status:
  observedGeneration: 1
  conditions:
  - {type: Available, status: "True", reason: AsExpected, message: "", observedGeneration: 1, lastTransitionTime: "2026-01-01T00:00:00Z"}
  settings:
    clusterName: c
    baseDomain: example.test
    naming: Subdomain
    ownerID: c-x7k2p
    ttlSeconds: 30
    machineNetworks: [192.0.2.0/24, "2001:db8::/64"]
    apiTargets: [192.0.2.5, "2001:db8::5"]
    ingressTargets: [192.0.2.6]
  discovered:
    clusterName: c
    baseDomain: example.test
    naming: Subdomain
    ownerID: c-x7k2p
    infrastructureName: c-x7k2p
    platform: AWS
    controlPlaneTopology: HighlyAvailable
    userManagedLoadBalancer: true
    machineNetworks: [192.0.2.0/24]
    apiVIPs: [192.0.2.5]
    apiIntVIPs: [192.0.2.4]
    ingressVIPs: [192.0.2.6]
    dnsVIP: 192.0.2.7
    controlPlaneEndpoint: 192.0.2.5
    privateZone: {zoneTags: {Name: c-x7k2p-int}, region: us-east-2}
    publicZone: {zoneID: Z2, region: us-east-2}
  providers:
  - name: private
    view: Internal
    zone: c.example.test
    driftPeriodSeconds: 30
    waiting:
      plan: 0a1b2c3d4e5f
      count: 1
      names: [{name: old.c.example.test, reason: Orphan}]
    recentDeletions: [{time: "2026-01-01T00:01:00Z", count: 2}]
  - name: bind
    error: no answer from 192.0.2.53:53
    sweepError: 192.0.2.53:53 refuses to transfer zone example.test
  notes: [a deletion waits at provider private]
