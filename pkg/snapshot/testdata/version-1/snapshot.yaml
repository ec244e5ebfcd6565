# master-dns-agent snapshot, version 1
---
apiVersion: masterdns.operator.openshift.io/v1alpha1
kind: MasterDNSOperatorConfig
metadata:
  name: instance
spec:
  api:
    targets:
    - lb.elsewhere.test
  baseDomain: example.test
  clusterName: c
  ingress:
    targets:
    - 192.0.2.6
  nodeRecords: Enabled
status:
  discovered:
    ownerID: c-x7k2p
---
apiVersion: masterdns.operator.openshift.io/v1alpha1
kind: DNSEndpoint
metadata:
  creationTimestamp: "2026-01-01T00:10:00Z"
  generation: 4
  name: masters
  namespace: openshift-master-dns
  uid: 6f1c0d52-7a53-4a0e-9d55-0c1f5a3b7e01
spec:
  controlPlane:
    newest: "2026-01-01T00:00:02Z"
    size: 3
    source: machine.openshift.io
  endpoints:
  - dnsName: '*.apps.c.example.test'
    recordTTL: 60
    recordType: A
    targets:
    - 192.0.2.6
  - dnsName: _etcd-server-ssl._tcp.c.example.test
    recordTTL: 60
    recordType: SRV
    targets:
    - 0 10 2380 c-etcd-0.example.test.
    - 0 10 2380 c-etcd-1.example.test.
    - 0 10 2380 c-etcd-2.example.test.
  - dnsName: c-api.example.test
    recordTTL: 60
    recordType: CNAME
    targets:
    - lb.elsewhere.test
  - dnsName: c-etcd-0.example.test
    recordTTL: 60
    recordType: A
    targets:
    - 192.0.2.10
  - dnsName: c-etcd-1.example.test
    recordTTL: 60
    recordType: A
    targets:
    - 192.0.2.11
  - dnsName: c-etcd-2.example.test
    recordTTL: 60
    recordType: A
    targets:
    - 192.0.2.12
  members:
  - addresses:
    - 192.0.2.10
    created: "2026-01-01T00:00:00Z"
    dnsName: c-etcd-0.example.test
    machine: c-master-0
    slot: 0
    state: Active
  - addresses:
    - 192.0.2.11
    created: "2026-01-01T00:00:01Z"
    dnsName: c-etcd-1.example.test
    machine: c-master-1
    slot: 1
    state: Active
  - addresses:
    - 192.0.2.12
    created: "2026-01-01T00:00:02Z"
    dnsName: c-etcd-2.example.test
    machine: c-master-2
    slot: 2
    state: Active
  view: Internal
---
apiVersion: masterdns.operator.openshift.io/v1alpha1
kind: DNSEndpoint
metadata:
  annotations:
    masterdns.operator.openshift.io/kept: worker-0.c.example.test
  creationTimestamp: "2026-01-01T00:10:01Z"
  generation: 1
  name: nodes
  namespace: openshift-master-dns
  uid: 6f1c0d52-7a53-4a0e-9d55-0c1f5a3b7e02
spec:
  controlPlane:
    source: Nodes
  endpoints:
  - dnsName: worker-0.c.example.test
    recordTTL: 60
    recordType: A
    targets:
    - 192.0.2.30
  view: Internal
