apiVersion: masterdns.operator.openshift.io/v1alpha1
kind: MasterDNSOperatorConfig
metadata: {name: instance}
spec:
  clusterName: c
  baseDomain: example.test
  naming: Subdomain
  ingress: {targets: [192.0.2.6]}
---
apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  name: c-master-0
  labels: {machine.openshift.io/cluster-api-machine-role: master}
status:
  addresses:
  - {type: InternalIP, address: "192.0.2.10"}
  - {type: InternalIP, address: "2001:db8::10"}
  - {type: ExternalIP, address: "203.0.113.10"}
---
apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  name: c-master-1
  labels: {machine.openshift.io/cluster-api-machine-role: master}
status:
  addresses:
  - {type: InternalIP, address: "192.0.2.11"}
  - {type: ExternalIP, address: "203.0.113.11"}
---
apiVersion: masterdns.operator.openshift.io/v1alpha1
kind: DNSEndpoint
metadata: {name: more}
spec:
  endpoints:
  - {dnsName: own.apps.c.example.test, recordType: A, targets: [192.0.2.7]}
  - {dnsName: www.c.example.test, recordType: CNAME, targets: [api.c.example.test]}
  - {dnsName: c.example.test, recordType: MX, targets: [10 mail.example.net]}
  - {dnsName: 10.2.0.192.in-addr.arpa, recordType: PTR, targets: [etcd-0.c.example.test]}
  - dnsName: text.c.example.test
    recordType: TXT
    targets:
    - 'a "b" \ {$HOME} {%HOME%} {{ .Name }} ; # } <x> é'
    - "012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789"
