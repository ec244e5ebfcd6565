---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: masterdnsoperatorconfigs.masterdns.operator.openshift.io
spec:
  group: masterdns.operator.openshift.io
  names:
    categories:
    - masterdns
    kind: MasterDNSOperatorConfig
    listKind: MasterDNSOperatorConfigList
    plural: masterdnsoperatorconfigs
    shortNames:
    - mdnsconfig
    singular: masterdnsoperatorconfig
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.settings.clusterName
      name: Cluster
      type: string
    - jsonPath: .status.settings.baseDomain
      name: Domain
      type: string
    - jsonPath: .status.conditions[?(@.type=="Available")].status
      name: Available
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].status
      name: Progressing
      type: string
    - jsonPath: .status.conditions[?(@.type=="Degraded")].status
      name: Degraded
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          MasterDNSOperatorConfig says which DNS names the control plane has and where they are published.
          There is one, named "instance". On OpenShift an empty spec works.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec is what you want. Every field is optional.
            properties:
              api:
                description: |-
                  api says where the API name points. Left out, it is a round robin over the healthy masters,
                  except on OpenShift's cloud platforms, where the name is left to the platform's load balancer.
                properties:
                  bootstrapAddresses:
                    description: bootstrapAddresses are the bootstrap node's. While
                      listed, it is in the round robin and behind HAProxy.
                    items:
                      description: IP is an IPv4 or IPv6 address.
                      maxLength: 45
                      type: string
                      x-kubernetes-validations:
                      - message: must be an IP address
                        rule: isIP(self)
                    maxItems: 2
                    type: array
                    x-kubernetes-list-type: atomic
                  externalTargets:
                    description: 'externalTargets are for the External view. Left
                      out: the masters'' floating IPs.'
                    items:
                      maxLength: 254
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: must be IP addresses, or one DNS name
                      rule: self.all(t, isIP(t)) || (size(self) == 1 && self[0].matches('^([A-Za-z0-9_][-A-Za-z0-9_]{0,62}[.])+[A-Za-z][-A-Za-z0-9]{0,62}[.]?$'))
                  probe:
                    description: probe, when set, takes a master out of the round
                      robin while its /readyz fails.
                    properties:
                      periodSeconds:
                        description: periodSeconds is the time between probes. Two
                          failures in a row count. The default is 5.
                        format: int32
                        maximum: 300
                        minimum: 1
                        type: integer
                      port:
                        description: port is the API server's port on each master.
                          The default is 6443.
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                    type: object
                  targets:
                    description: 'targets are VIPs, or one load balancer''s name.
                      Left out: the discovered VIPs, or else the masters.'
                    items:
                      maxLength: 254
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: must be IP addresses, or one DNS name
                      rule: self.all(t, isIP(t)) || (size(self) == 1 && self[0].matches('^([A-Za-z0-9_][-A-Za-z0-9_]{0,62}[.])+[A-Za-z][-A-Za-z0-9]{0,62}[.]?$'))
                type: object
              apiInt:
                description: apiInt says where api-int points, under Subdomain naming.
                  Left out, it is as api.targets.
                properties:
                  targets:
                    description: targets are VIPs, or one load balancer's name.
                    items:
                      maxLength: 254
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: must be IP addresses, or one DNS name
                      rule: self.all(t, isIP(t)) || (size(self) == 1 && self[0].matches('^([A-Za-z0-9_][-A-Za-z0-9_]{0,62}[.])+[A-Za-z][-A-Za-z0-9]{0,62}[.]?$'))
                type: object
              automaticUpdates:
                description: |-
                  automaticUpdates, when false, leaves the DNSEndpoint "masters" to be edited by hand.
                  It is still published. The default is true.
                type: boolean
              baseDomain:
                description: baseDomain is the domain above the cluster's name, as
                  in install-config. It is discovered on OpenShift.
                maxLength: 254
                type: string
                x-kubernetes-validations:
                - message: must be a DNS name such as example.com
                  rule: self.matches('^[A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?([.][A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?)*[.]?$')
              clusterName:
                description: clusterName is the cluster's label in DNS. It is discovered
                  on OpenShift.
                maxLength: 54
                type: string
                x-kubernetes-validations:
                - message: 'must be one DNS label: letters, digits and hyphens'
                  rule: self.matches('^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?$')
              clusterNamespace:
                description: |-
                  clusterNamespace is the namespace of this cluster's own Cluster API Cluster.
                  Set it beside a fleet, or when status says that several could be this one.
                maxLength: 63
                type: string
              fleet:
                description: fleet publishes the names of each matching Cluster API
                  cluster under <cluster>.<namespace>.<base>.
                properties:
                  clusterSelector:
                    description: clusterSelector matches the labels of Clusters.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  machineNetworks:
                    description: |-
                      machineNetworks, when set, are the only networks in which a fleet Machine's address counts.
                      Machines that list only an ExternalIP, as on vSphere, need it.
                    items:
                      description: CIDR is a network such as 192.0.2.0/24.
                      maxLength: 49
                      type: string
                      x-kubernetes-validations:
                      - message: must be a network such as 192.0.2.0/24
                        rule: isCIDR(self)
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  namespaceSelector:
                    description: namespaceSelector matches the labels of the Clusters'
                      namespaces.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
              imagePullPolicy:
                description: imagePullPolicy is accepted for the predecessor's objects,
                  and ignored.
                type: string
              imagePullSpec:
                description: imagePullSpec is accepted for the predecessor's objects,
                  and ignored.
                type: string
              ingress:
                description: ingress says where *.apps points. It is published only
                  where it has targets.
                properties:
                  externalTargets:
                    description: externalTargets are for the External view.
                    items:
                      maxLength: 254
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: must be IP addresses, or one DNS name
                      rule: self.all(t, isIP(t)) || (size(self) == 1 && self[0].matches('^([A-Za-z0-9_][-A-Za-z0-9_]{0,62}[.])+[A-Za-z][-A-Za-z0-9]{0,62}[.]?$'))
                  targets:
                    description: 'targets are VIPs, or one load balancer''s name.
                      Left out: the discovered VIPs.'
                    items:
                      maxLength: 254
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: must be IP addresses, or one DNS name
                      rule: self.all(t, isIP(t)) || (size(self) == 1 && self[0].matches('^([A-Za-z0-9_][-A-Za-z0-9_]{0,62}[.])+[A-Za-z][-A-Za-z0-9]{0,62}[.]?$'))
                type: object
              logLevel:
                description: logLevel takes effect at once, and outranks the --log-level
                  flag.
                enum:
                - debug
                - info
                - warning
                - error
                - fatal
                type: string
              logging:
                description: logging is accepted for the predecessor's objects, and
                  ignored. Use logLevel.
                properties:
                  level:
                    description: level is ignored.
                    format: int64
                    type: integer
                  vmodule:
                    description: vmodule is ignored.
                    type: string
                type: object
              machineNetworks:
                description: machineNetworks, when set, are the only networks in which
                  a machine's address counts.
                items:
                  description: CIDR is a network such as 192.0.2.0/24.
                  maxLength: 49
                  type: string
                  x-kubernetes-validations:
                  - message: must be a network such as 192.0.2.0/24
                    rule: isCIDR(self)
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              managementState:
                description: |-
                  managementState is Managed (the default) to keep DNS right, Unmanaged to write nothing, or Removed
                  to delete the records that the operator created and unmark those that it adopted.
                enum:
                - Managed
                - Unmanaged
                - Removed
                type: string
              maxDeletedPercent:
                description: |-
                  maxDeletedPercent is the share of a provider's names that may go within an hour before deletions wait
                  for a person to confirm them. Ten names may always go. The default is 30.
                format: int32
                maximum: 100
                minimum: 1
                type: integer
              naming:
                description: |-
                  naming is Flat for <cluster>-etcd-N.<base> and <cluster>-api.<base>, or Subdomain for etcd-N, api and
                  api-int under <cluster>.<base>. Left out, it is Flat unless discovery finds api.<cluster>.<base>.
                enum:
                - Flat
                - Subdomain
                type: string
              nodeRecords:
                description: nodeRecords, when Enabled, publishes <node>.<cluster>.<base>
                  for every Node. The agent also answers PTRs.
                enum:
                - Enabled
                - Disabled
                type: string
              onNode:
                description: onNode configures the agent where it runs on the nodes
                  themselves.
                properties:
                  clientNetworks:
                    description: |-
                      clientNetworks are networks whose queries are forwarded, beside machineNetworks and the private
                      networks that the node is attached to.
                    items:
                      description: CIDR is a network such as 192.0.2.0/24.
                      maxLength: 49
                      type: string
                      x-kubernetes-validations:
                      - message: must be a network such as 192.0.2.0/24
                        rule: isCIDR(self)
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  controlPlaneSize:
                    description: controlPlaneSize is how many masters to expect. Left
                      out, it follows from the cluster, or else is 3.
                    format: int32
                    maximum: 99
                    minimum: 1
                    type: integer
                  dnsVIPs:
                    description: 'dnsVIPs move to a master whose agent answers, one
                      for each family. Left out: the platform''s nodeDNSIP.'
                    items:
                      description: IP is an IPv4 or IPv6 address.
                      maxLength: 45
                      type: string
                      x-kubernetes-validations:
                      - message: must be an IP address
                        rule: isIP(self)
                    maxItems: 2
                    type: array
                    x-kubernetes-list-type: atomic
                  ingressNodes:
                    description: |-
                      ingressNodes are the addresses of the nodes that may hold the ingress VIP.
                      Left out: the masters, and every node that nodeRecords or mdns makes known.
                    items:
                      description: IP is an IPv4 or IPv6 address.
                      maxLength: 45
                      type: string
                      x-kubernetes-validations:
                      - message: must be an IP address
                        rule: isIP(self)
                    maxItems: 500
                    type: array
                    x-kubernetes-list-type: atomic
                  loadBalancer:
                    description: |-
                      loadBalancer, when Disabled, keeps HAProxy and keepalived from running: the targets of api and ingress
                      belong to something else. Left out, it is Enabled unless the platform's load balancer is UserManaged.
                    enum:
                    - Enabled
                    - Disabled
                    type: string
                  mdns:
                    description: |-
                      mdns, when Enabled, has each node announce itself, and builds names from what the others announce.
                      It needs machineNetworks.
                    enum:
                    - Enabled
                    - Disabled
                    type: string
                  routerIDs:
                    description: routerIDs are the VIPs' VRRP router IDs. Set them
                      where two clusters on one network collide.
                    properties:
                      api:
                        description: api is the API VIP's.
                        format: int32
                        maximum: 255
                        minimum: 1
                        type: integer
                      dns:
                        description: dns is the DNS VIP's.
                        format: int32
                        maximum: 255
                        minimum: 1
                        type: integer
                      ingress:
                        description: ingress is the ingress VIP's.
                        format: int32
                        maximum: 255
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: must differ from each other
                      rule: (!has(self.api) || !has(self.ingress) || self.api != self.ingress)
                        && (!has(self.api) || !has(self.dns) || self.api != self.dns)
                        && (!has(self.dns) || !has(self.ingress) || self.dns != self.ingress)
                type: object
              ownerID:
                description: |-
                  ownerID marks the records of this cluster in a zone. Left out, it is OpenShift's
                  infrastructure name, or else the UID of the namespace kube-system.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: may have only letters, digits, hyphens, underscores and
                    dots
                  rule: self.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')
              providers:
                description: providers are where records are published. Left out on
                  OpenShift on AWS, it is the cluster's private zone.
                items:
                  description: Provider is one place where records are published.
                    It has exactly one kind.
                  properties:
                    coreDNS:
                      description: coreDNS checks the answers of master-dns-agent,
                        which reads the DNSEndpoints itself.
                      type: object
                    designate:
                      description: designate publishes to an OpenStack Designate zone.
                      properties:
                        cloud:
                          description: cloud is the entry of clouds.yaml to use. It
                            may be left out when there is only one.
                          maxLength: 253
                          type: string
                        secretRef:
                          description: |-
                            secretRef names a Secret with the key clouds.yaml, and cacert for a private CA.
                            The default is openstack-credentials.
                          properties:
                            name:
                              description: name is the Secret's name.
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        zone:
                          description: zone is the zone's name. Left out, it is the
                            only zone that can hold the cluster's domain.
                          maxLength: 254
                          type: string
                          x-kubernetes-validations:
                          - message: must be a DNS name such as example.com
                            rule: self.matches('^[A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?([.][A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?)*[.]?$')
                      type: object
                    externalDNS:
                      description: externalDNS hands the records to a running external-dns,
                        in a DNSEndpoint of its own API group.
                      properties:
                        namespace:
                          description: |-
                            namespace is where that DNSEndpoint is kept. The default is kube-system, which outlives an uninstall:
                            an external-dns with --policy=sync deletes the records when the DNSEndpoint goes.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                      type: object
                    name:
                      description: name is how status, Events and metrics refer to
                        this provider.
                      maxLength: 40
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    nameservers:
                      description: |-
                        nameservers, as HOST or HOST:PORT, must give the right answers before a record counts as published.
                        For coreDNS the default is the agent's Service.
                      items:
                        maxLength: 260
                        pattern: ^[-A-Za-z0-9_.:\[\]]+$
                        type: string
                      maxItems: 8
                      type: array
                      x-kubernetes-list-type: atomic
                    rfc2136:
                      description: rfc2136 publishes by dynamic update, to BIND and
                        servers like it.
                      properties:
                        secretRef:
                          description: |-
                            secretRef names a Secret with the TSIG key, under the keys name, algorithm and secret.
                            Left out, updates are not signed.
                          properties:
                            name:
                              description: name is the Secret's name.
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        server:
                          description: server is the zone's primary, as HOST or HOST:PORT.
                          maxLength: 260
                          pattern: ^[-A-Za-z0-9_.:\[\]]+$
                          type: string
                        zone:
                          description: zone is the zone's name.
                          maxLength: 254
                          type: string
                          x-kubernetes-validations:
                          - message: must be a DNS name such as example.com
                            rule: self.matches('^[A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?([.][A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?)*[.]?$')
                      required:
                      - server
                      - zone
                      type: object
                    route53:
                      description: route53 publishes to an AWS Route53 hosted zone.
                      properties:
                        endpoint:
                          description: endpoint replaces the service's URL. It is
                            discovered on OpenShift.
                          maxLength: 2048
                          pattern: ^https?://[^@\s]+$
                          type: string
                        region:
                          description: region selects the AWS partition. It is discovered
                            on OpenShift. The default is us-east-1.
                          maxLength: 32
                          pattern: ^[-a-z0-9]+$
                          type: string
                        roleARN:
                          description: roleARN is a role to assume with those credentials.
                          maxLength: 2048
                          pattern: ^arn:[-a-z]+:iam::[0-9]{12}:role/.+$
                          type: string
                        secretRef:
                          description: |-
                            secretRef names a Secret with the key credentials (an AWS shared credentials file), or the keys
                            aws_access_key_id and aws_secret_access_key. Left out: the Secret aws-credentials if there is one,
                            or else the AWS SDK's usual chain.
                          properties:
                            name:
                              description: name is the Secret's name.
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        zone:
                          description: zone is the hosted zone's name.
                          maxLength: 254
                          type: string
                          x-kubernetes-validations:
                          - message: must be a DNS name such as example.com
                            rule: self.matches('^[A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?([.][A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?)*[.]?$')
                        zoneID:
                          description: zoneID is the hosted zone's ID.
                          maxLength: 64
                          pattern: ^(/?hostedzone/)?[A-Za-z0-9]+$
                          type: string
                        zoneTags:
                          additionalProperties:
                            type: string
                          description: zoneTags must all be on exactly one hosted
                            zone.
                          maxProperties: 50
                          minProperties: 1
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: set zoneID or zoneTags, not both
                        rule: '!has(self.zoneID) || !has(self.zoneTags)'
                    view:
                      description: view is Internal (the default) or External. A provider
                        gets the DNSEndpoints of its own view.
                      enum:
                      - Internal
                      - External
                      type: string
                    webhook:
                      description: webhook publishes through one of external-dns's
                        webhook providers.
                      properties:
                        url:
                          description: url is the server's address. The default is
                            http://localhost:8888.
                          maxLength: 2048
                          pattern: ^https?://[^@\s]+$
                          type: string
                        zone:
                          description: zone is the zone's name.
                          maxLength: 254
                          type: string
                          x-kubernetes-validations:
                          - message: must be a DNS name such as example.com
                            rule: self.matches('^[A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?([.][A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?)*[.]?$')
                      required:
                      - zone
                      type: object
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of route53, designate, rfc2136, webhook,
                      externalDNS and coreDNS
                    rule: '[has(self.route53), has(self.designate), has(self.rfc2136),
                      has(self.webhook), has(self.externalDNS), has(self.coreDNS)].exists_one(k,
                      k)'
                  - fieldPath: .view
                    message: coreDNS serves only the Internal view
                    rule: '!has(self.coreDNS) || !has(self.view) || self.view == ''Internal'''
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: two providers have the same route53.zoneID; a zone takes
                    one provider
                  rule: self.all(a, !has(a.route53) || !has(a.route53.zoneID) || self.exists_one(b,
                    has(b.route53) && has(b.route53.zoneID) && b.route53.zoneID ==
                    a.route53.zoneID))
              ttlSeconds:
                description: ttlSeconds is the TTL of the operator's records, and
                  of any endpoint that states none. The default is 60.
                format: int32
                maximum: 86400
                minimum: 1
                type: integer
              version:
                description: version is accepted for the predecessor's objects, and
                  ignored.
                type: string
            type: object
          status:
            description: status is what is in effect, and how it is going.
            properties:
              conditions:
                description: conditions are Available, Progressing and Degraded.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              discovered:
                description: discovered is what the cluster's own objects said. It
                  is remembered if they go away.
                properties:
                  apiIntVIPs:
                    description: apiIntVIPs are the addresses of api-int, where they
                      differ.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  apiVIPs:
                    description: apiVIPs are the addresses of the API name.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  baseDomain:
                    description: baseDomain is the domain above the cluster's name.
                    type: string
                  clusterName:
                    description: clusterName is the cluster's label in DNS.
                    type: string
                  controlPlaneEndpoint:
                    description: controlPlaneEndpoint is kubeadm's, when that is an
                      address. It may be a VIP that a Node reports as its own.
                    type: string
                  controlPlaneTopology:
                    description: controlPlaneTopology is OpenShift's, such as HighlyAvailable
                      or SingleReplica.
                    type: string
                  dnsVIP:
                    description: dnsVIP is the platform's nodeDNSIP.
                    type: string
                  infrastructureName:
                    description: infrastructureName labels this cluster's Machines
                      on OpenShift.
                    type: string
                  ingressVIPs:
                    description: ingressVIPs are the addresses of *.apps.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  machineNetworks:
                    description: machineNetworks are the platform's.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  naming:
                    description: naming follows from the API server's URL.
                    enum:
                    - Flat
                    - Subdomain
                    type: string
                  ownerID:
                    description: ownerID is the infrastructure name, or else the UID
                      of kube-system. Once found it never changes.
                    type: string
                  platform:
                    description: platform is OpenShift's platform type.
                    type: string
                  privateZone:
                    description: privateZone is the cluster's private zone on AWS.
                    properties:
                      endpoint:
                        description: endpoint replaces the service's URL. It is discovered
                          on OpenShift.
                        maxLength: 2048
                        pattern: ^https?://[^@\s]+$
                        type: string
                      region:
                        description: region selects the AWS partition. It is discovered
                          on OpenShift. The default is us-east-1.
                        maxLength: 32
                        pattern: ^[-a-z0-9]+$
                        type: string
                      roleARN:
                        description: roleARN is a role to assume with those credentials.
                        maxLength: 2048
                        pattern: ^arn:[-a-z]+:iam::[0-9]{12}:role/.+$
                        type: string
                      secretRef:
                        description: |-
                          secretRef names a Secret with the key credentials (an AWS shared credentials file), or the keys
                          aws_access_key_id and aws_secret_access_key. Left out: the Secret aws-credentials if there is one,
                          or else the AWS SDK's usual chain.
                        properties:
                          name:
                            description: name is the Secret's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      zone:
                        description: zone is the hosted zone's name.
                        maxLength: 254
                        type: string
                        x-kubernetes-validations:
                        - message: must be a DNS name such as example.com
                          rule: self.matches('^[A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?([.][A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?)*[.]?$')
                      zoneID:
                        description: zoneID is the hosted zone's ID.
                        maxLength: 64
                        pattern: ^(/?hostedzone/)?[A-Za-z0-9]+$
                        type: string
                      zoneTags:
                        additionalProperties:
                          type: string
                        description: zoneTags must all be on exactly one hosted zone.
                        maxProperties: 50
                        minProperties: 1
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: set zoneID or zoneTags, not both
                      rule: '!has(self.zoneID) || !has(self.zoneTags)'
                  publicZone:
                    description: publicZone is the cluster's public zone on AWS.
                    properties:
                      endpoint:
                        description: endpoint replaces the service's URL. It is discovered
                          on OpenShift.
                        maxLength: 2048
                        pattern: ^https?://[^@\s]+$
                        type: string
                      region:
                        description: region selects the AWS partition. It is discovered
                          on OpenShift. The default is us-east-1.
                        maxLength: 32
                        pattern: ^[-a-z0-9]+$
                        type: string
                      roleARN:
                        description: roleARN is a role to assume with those credentials.
                        maxLength: 2048
                        pattern: ^arn:[-a-z]+:iam::[0-9]{12}:role/.+$
                        type: string
                      secretRef:
                        description: |-
                          secretRef names a Secret with the key credentials (an AWS shared credentials file), or the keys
                          aws_access_key_id and aws_secret_access_key. Left out: the Secret aws-credentials if there is one,
                          or else the AWS SDK's usual chain.
                        properties:
                          name:
                            description: name is the Secret's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      zone:
                        description: zone is the hosted zone's name.
                        maxLength: 254
                        type: string
                        x-kubernetes-validations:
                        - message: must be a DNS name such as example.com
                          rule: self.matches('^[A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?([.][A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?)*[.]?$')
                      zoneID:
                        description: zoneID is the hosted zone's ID.
                        maxLength: 64
                        pattern: ^(/?hostedzone/)?[A-Za-z0-9]+$
                        type: string
                      zoneTags:
                        additionalProperties:
                          type: string
                        description: zoneTags must all be on exactly one hosted zone.
                        maxProperties: 50
                        minProperties: 1
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: set zoneID or zoneTags, not both
                      rule: '!has(self.zoneID) || !has(self.zoneTags)'
                  userManagedLoadBalancer:
                    description: userManagedLoadBalancer is true when the VIPs belong
                      to a load balancer outside the cluster.
                    type: boolean
                type: object
              notes:
                description: notes are things that a person should know, each with
                  its next step.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              providers:
                description: providers has the state of each provider.
                items:
                  description: ProviderStatus is the state of one provider.
                  properties:
                    driftPeriodSeconds:
                      description: |-
                        driftPeriodSeconds is about how long it takes to check every name for drift.
                        This cluster's own names are checked every 30 seconds regardless.
                      format: int32
                      type: integer
                    error:
                      description: error is why the provider cannot be used, with
                        the next step.
                      type: string
                    name:
                      description: name is the provider's name in spec.
                      type: string
                    recentDeletions:
                      description: recentDeletions count towards maxDeletedPercent.
                      items:
                        description: DeletionCount is how many names went within one
                          minute.
                        properties:
                          count:
                            description: count is the number of names.
                            format: int32
                            type: integer
                          time:
                            description: time is the start of the minute.
                            format: date-time
                            type: string
                        required:
                        - count
                        - time
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    sweepError:
                      description: sweepError is why the zone cannot be searched for
                        orphans.
                      type: string
                    view:
                      description: view is the provider's view.
                      enum:
                      - Internal
                      - External
                      type: string
                    waiting:
                      description: waiting lists the deletions that wait for a person.
                      properties:
                        count:
                          description: count is how many names wait.
                          format: int32
                          type: integer
                        names:
                          description: names are the first hundred of them.
                          items:
                            description: WaitingName is a name whose deletion waits.
                            properties:
                              name:
                                description: name is the DNS name.
                                type: string
                              reason:
                                description: reason is Orphan, VitalName, Renamed
                                  or UnusualShare.
                                type: string
                            required:
                            - name
                            - reason
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        plan:
                          description: |-
                            plan identifies exactly these deletions. Consent is this value in the config's
                            annotation masterdns.operator.openshift.io/confirm.
                          type: string
                      required:
                      - count
                      - plan
                      type: object
                    zone:
                      description: zone is the zone in use.
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              settings:
                description: settings are the spec with discovery and defaults filled
                  in.
                properties:
                  apiTargets:
                    description: apiTargets are where the API name points, unless
                      it is a round robin.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  baseDomain:
                    description: baseDomain is the domain above the cluster's name.
                    type: string
                  clusterName:
                    description: clusterName is the cluster's label in DNS.
                    type: string
                  ingressTargets:
                    description: ingressTargets are where *.apps points.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  machineNetworks:
                    description: machineNetworks are the networks in which addresses
                      count.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  naming:
                    description: naming is the layout of the names.
                    enum:
                    - Flat
                    - Subdomain
                    type: string
                  ownerID:
                    description: ownerID marks this cluster's records.
                    type: string
                  ttlSeconds:
                    description: ttlSeconds is the TTL of the records.
                    format: int32
                    type: integer
                type: object
            type: object
        type: object
        x-kubernetes-validations:
        - message: metadata.name must be instance
          rule: self.metadata.name == 'instance'
    served: true
    storage: true
    subresources:
      status: {}
