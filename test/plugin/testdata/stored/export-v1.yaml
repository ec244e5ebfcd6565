# Exported at 2027-01-04T15:11:40Z by kubectl-masterdns v0.0.0-dev. Give it to any command with -f.
---
apiVersion: masterdns.operator.openshift.io/v1alpha1
kind: MasterDNSOperatorConfig
metadata:
  annotations:
    masterdns.operator.openshift.io/recheck: "2027-01-04T15:11:39.84902829Z"
  creationTimestamp: "2027-01-04T15:11:36Z"
  generation: 1
  name: instance
  uid: d9d1d96c-102d-4981-b1c1-b608cbe509fa
spec:
  baseDomain: example.test
  clusterName: c
  providers:
  - name: private
    route53:
      zoneID: Z1
status:
  conditions:
  - lastTransitionTime: "2027-01-04T15:11:36Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "True"
    type: Available
  - lastTransitionTime: "2027-01-04T15:11:39Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-04T15:11:36Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  discovered:
    ownerID: c7705921-0191-402e-8136-2abf75cec660
  notes:
  - c-etcd-0.example.test is pinned to 192.0.2.20 since 2027-01-04 15:11:39; to end
    that, run `oc masterdns unpin c-etcd-0.example.test`
  observedGeneration: 1
  providers:
  - driftPeriodSeconds: 30
    name: private
    view: Internal
    zone: route53/Z1
  settings:
    baseDomain: example.test
    clusterName: c
    naming: Flat
    ownerID: c7705921-0191-402e-8136-2abf75cec660
    ttlSeconds: 60
---
apiVersion: masterdns.operator.openshift.io/v1alpha1
kind: DNSEndpoint
metadata:
  creationTimestamp: "2027-01-04T15:11:38Z"
  generation: 2
  name: masters
  namespace: openshift-master-dns
  uid: 58380dd3-28df-47ed-a0f3-d711226b52c9
spec:
  controlPlane:
    newest: "2027-01-04T15:11:33Z"
    size: 3
    source: machine.openshift.io/openshift-machine-api/
  endpoints:
  - dnsName: c-etcd-0.example.test
    recordTTL: 60
    recordType: A
    targets:
    - 192.0.2.10
  - dnsName: c-etcd-1.example.test
    recordTTL: 60
    recordType: A
    targets:
    - 192.0.2.21
  - dnsName: c-etcd-2.example.test
    recordTTL: 60
    recordType: A
    targets:
    - 192.0.2.12
  - dnsName: _etcd-server-ssl._tcp.c.example.test
    recordTTL: 60
    recordType: SRV
    targets:
    - 0 10 2380 c-etcd-0.example.test.
    - 0 10 2380 c-etcd-1.example.test.
    - 0 10 2380 c-etcd-2.example.test.
  - dnsName: c-api.example.test
    recordTTL: 60
    recordType: A
    targets:
    - 192.0.2.10
    - 192.0.2.12
    - 192.0.2.21
  members:
  - addresses:
    - 192.0.2.10
    created: "2027-01-04T15:11:33Z"
    dnsName: c-etcd-0.example.test
    machine: c-master-0
    slot: 0
    state: Active
    uid: 5ca74aaf-e32a-493f-b5af-3ded30921c16
  - addresses:
    - 192.0.2.21
    created: "2027-01-04T15:11:33Z"
    dnsName: c-etcd-1.example.test
    machine: c-master-1
    slot: 1
    state: Active
    uid: 06f3ba8b-a6fe-4a06-9999-158468f2a3c5
  - addresses:
    - 192.0.2.12
    created: "2027-01-04T15:11:33Z"
    dnsName: c-etcd-2.example.test
    machine: c-master-2
    slot: 2
    state: Active
    uid: b644cc0a-6f5d-4bc6-be28-5635c0c86e91
  view: Internal
status:
  conditions:
  - lastTransitionTime: "2027-01-04T15:11:39Z"
    message: confirmed by private
    observedGeneration: 2
    reason: Published
    status: "True"
    type: Ready
  history:
  - name: c-etcd-0.example.test
    time: "2027-01-04T15:11:38Z"
    to: 192.0.2.10
    why: new
  - name: c-etcd-1.example.test
    time: "2027-01-04T15:11:38Z"
    to: 192.0.2.11
    why: new
  - name: c-etcd-2.example.test
    time: "2027-01-04T15:11:38Z"
    to: 192.0.2.12
    why: new
  - name: _etcd-server-ssl._tcp.c.example.test
    time: "2027-01-04T15:11:38Z"
    to: c-etcd-0,c-etcd-1,c-etcd-2
    why: new
  - name: c-api.example.test
    time: "2027-01-04T15:11:38Z"
    to: 192.0.2.10,192.0.2.11,192.0.2.12
    why: new
  - from: 192.0.2.11
    name: c-etcd-1.example.test
    time: "2027-01-04T15:11:39Z"
    to: 192.0.2.21
    why: Machine c-master-1 has another address
  - from: 192.0.2.10,192.0.2.11,192.0.2.12
    name: c-api.example.test
    time: "2027-01-04T15:11:39Z"
    to: 192.0.2.10,192.0.2.12,192.0.2.21
    why: the healthy masters or the configured targets changed
  - from: 192.0.2.10
    name: c-etcd-0.example.test
    time: "2027-01-04T15:11:39Z"
    to: 192.0.2.20
    why: pinned
  observedGeneration: 2
  recordCount: 5
  records:
  - name: _etcd-server-ssl._tcp.c.example.test
    providers:
    - name: private
      state: Published
    targets:
    - 0 10 2380 c-etcd-0.example.test
    - 0 10 2380 c-etcd-1.example.test
    - 0 10 2380 c-etcd-2.example.test
    type: SRV
  - name: c-api.example.test
    providers:
    - name: private
      state: Published
    targets:
    - 192.0.2.10
    - 192.0.2.12
    - 192.0.2.21
    type: A
  - machine: c-master-0
    name: c-etcd-0.example.test
    pinned: true
    pinnedAt: "2027-01-04T15:11:39Z"
    providers:
    - name: private
      state: Published
    targets:
    - 192.0.2.20
    type: A
  - machine: c-master-1
    name: c-etcd-1.example.test
    providers:
    - name: private
      state: Published
    targets:
    - 192.0.2.21
    type: A
  - machine: c-master-2
    name: c-etcd-2.example.test
    providers:
    - name: private
      state: Published
    targets:
    - 192.0.2.12
    type: A
  summary:
  - NAME                                  TYPE  TARGETS                           MACHINE     private
  - _etcd-server-ssl._tcp.c.example.test  SRV   c-etcd-0,c-etcd-1,c-etcd-2        -           Published
  - c-api.example.test                    A     192.0.2.10,192.0.2.12,192.0.2.21  -           Published
  - c-etcd-0.example.test                 A     192.0.2.20 (pinned)               c-master-0  Published
  - c-etcd-1.example.test                 A     192.0.2.21                        c-master-1  Published
  - c-etcd-2.example.test                 A     192.0.2.12                        c-master-2  Published
---
apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  creationTimestamp: "2027-01-04T15:11:33Z"
  generation: 1
  labels:
    machine.openshift.io/cluster-api-machine-role: master
  name: c-master-0
  namespace: openshift-machine-api
  uid: 5ca74aaf-e32a-493f-b5af-3ded30921c16
spec:
  lifecycleHooks:
    preDrain: []
status:
  addresses:
  - address: 192.0.2.10
    type: InternalIP
  phase: Running
---
apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  creationTimestamp: "2027-01-04T15:11:33Z"
  generation: 1
  labels:
    machine.openshift.io/cluster-api-machine-role: master
  name: c-master-1
  namespace: openshift-machine-api
  uid: 06f3ba8b-a6fe-4a06-9999-158468f2a3c5
spec:
  lifecycleHooks:
    preDrain: []
status:
  addresses:
  - address: 192.0.2.21
    type: InternalIP
  phase: Running
---
apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  creationTimestamp: "2027-01-04T15:11:33Z"
  generation: 1
  labels:
    machine.openshift.io/cluster-api-machine-role: master
  name: c-master-2
  namespace: openshift-machine-api
  uid: b644cc0a-6f5d-4bc6-be28-5635c0c86e91
spec:
  lifecycleHooks:
    preDrain: []
status:
  addresses:
  - address: 192.0.2.12
    type: InternalIP
  phase: Running
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-04T15:11:31Z"
  labels:
    kubernetes.io/metadata.name: kube-system
  name: kube-system
  uid: c7705921-0191-402e-8136-2abf75cec660
