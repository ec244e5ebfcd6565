# Every later release must read this whole. Do not change it: a new field goes into a new file.
apiVersion: masterdns.operator.openshift.io/v1alpha1
kind: DNSEndpoint
metadata:
  name: fleet.a.web
  namespace: openshift-master-dns
spec:
  view: Internal
  endpoints:
  - {dnsName: etcd-0.web.a.example.test, recordType: A, targets: [192.0.2.10], recordTTL: 60}
  - {dnsName: etcd-1.web.a.example.test, recordType: AAAA, targets: ["2001:db8::11"], recordTTL: 60}
  - dnsName: _etcd-server-ssl._tcp.web.a.example.test
    recordType: SRV
    targets: [0 10 2380 etcd-0.web.a.example.test., 0 10 2380 etcd-1.web.a.example.test.]
  - dnsName: api.web.a.example.test
    recordType: CNAME
    targets: [lb.example.net]
    setIdentifier: blue
    labels: {team: a}
    providerSpecific: [{name: alias, value: "true"}]
  members:
  - slot: 0
    dnsName: etcd-0.web.a.example.test
    state: Active
    machine: web-bq9zd
    uid: 0a1b2c3d-0000-4000-8000-000000000000
    created: "2026-01-01T00:00:00Z"
    countsFrom: "2026-01-01T00:05:01Z"
    addresses: [192.0.2.10]
    externalAddresses: [203.0.113.10]
    staleAddresses: [192.0.2.110]
  - {slot: 1, dnsName: etcd-1.web.a.example.test, state: Held, machine: web-mmw4t, addresses: ["2001:db8::11"], since: "2026-01-02T00:00:00Z"}
  - {slot: 1, dnsName: etcd-1.web.a.example.test, state: Waiting, machine: web-h2m4n}
  - {slot: 2, dnsName: etcd-2.web.a.example.test, state: Retired, machine: web-x7k2p, since: "2026-01-02T00:00:00Z"}
  controlPlane: {source: cluster.x-k8s.io/a/web, size: 3, newest: "2026-01-01T00:05:01Z", provisional: true, paused: true, deleted: true}
status:
  observedGeneration: 1
  conditions:
  - {type: Ready, status: "False", reason: Paused, message: the Cluster is paused, observedGeneration: 1, lastTransitionTime: "2026-01-02T00:00:00Z"}
  recordCount: 4
  records:
  - name: etcd-0.web.a.example.test
    type: A
    targets: [192.0.2.20]
    machine: web-bq9zd
    outdated: true
    providers: [{name: private, state: Conflict, message: the zone knows a newer Machine}, {name: bind, state: Failed}]
  - name: etcd-1.web.a.example.test
    type: AAAA
    targets: ["2001:db8::21"]
    held: true
    pinned: true
    pinnedAt: "2026-01-02T00:10:00Z"
    adopted: true
    providers: [{name: private, state: Published}]
  - {name: etcd-2.web.a.example.test, deleting: true, providers: [{name: private, state: Pending}]}
  - {name: api.web.a.example.test, type: CNAME, providers: [{name: private, state: Invalid}]}
  notes: [Machine web-h2m4n waits for an address of its own to take etcd-1]
  history:
  - {time: "2026-01-01T00:06:00Z", name: etcd-0.web.a.example.test, from: 192.0.2.9, to: 192.0.2.10, why: Machine web-zzb5c replaced}
  summary: [etcd-0.web.a.example.test A 192.0.2.20 web-bq9zd Conflict]
