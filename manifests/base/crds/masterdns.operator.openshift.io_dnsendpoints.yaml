---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: dnsendpoints.masterdns.operator.openshift.io
spec:
  group: masterdns.operator.openshift.io
  names:
    categories:
    - masterdns
    kind: DNSEndpoint
    listKind: DNSEndpointList
    plural: dnsendpoints
    shortNames:
    - mdns
    - mdnse
    singular: dnsendpoint
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.view
      name: View
      type: string
    - jsonPath: .status.recordCount
      name: Records
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          DNSEndpoint is a list of DNS records to publish. The operator writes "masters", and you may add your own
          in the namespace openshift-master-dns. When two claim a name, the operator's wins, and then the older.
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
            description: spec is the records that are wanted.
            properties:
              controlPlane:
                description: controlPlane is what the operator remembers about the
                  members as a whole.
                properties:
                  deleted:
                    description: |-
                      deleted is true once a fleet cluster's deletion was seen, or nodeRecords was turned off.
                      This object goes when its records have gone.
                    type: boolean
                  newest:
                    description: newest is the latest creation time of any holder
                      so far. A zone that knows a later one shows an etcd restore.
                    format: date-time
                    type: string
                  paused:
                    description: paused is true while a fleet cluster is paused. Nothing
                      is written for it.
                    type: boolean
                  provisional:
                    description: provisional is true while the slots were chosen with
                      no provider to ask. The first provider's zone may change them.
                    type: boolean
                  size:
                    description: size is the control plane's replicas, or else the
                      size that it last settled at.
                    format: int32
                    type: integer
                  source:
                    description: 'source is where the members come from: Nodes, or
                      a Machine API''s group and the cluster in it.'
                    type: string
                type: object
              endpoints:
                description: endpoints are the records, in external-dns's form. A
                  name that is taken off this list is deleted.
                items:
                  description: Endpoint is one record set. A bad one fails alone,
                    and status gives the cause.
                  properties:
                    dnsName:
                      description: dnsName is the record's full name. It may begin
                        with "*.".
                      maxLength: 1024
                      type: string
                    labels:
                      additionalProperties:
                        type: string
                      description: labels are accepted as in external-dns, and ignored.
                      type: object
                    providerSpecific:
                      description: providerSpecific are options for the providers
                        that know them.
                      items:
                        description: ProviderOption is one option for a provider.
                        properties:
                          name:
                            description: name is the option, such as alias.
                            type: string
                          value:
                            description: value is its value.
                            type: string
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    recordTTL:
                      description: recordTTL is in seconds. Left out, it is the config's
                        ttlSeconds.
                      format: int64
                      type: integer
                    recordType:
                      description: recordType is A, AAAA, CNAME, MX, PTR, SRV or TXT.
                      maxLength: 16
                      type: string
                    setIdentifier:
                      description: 'setIdentifier belongs to routing policies, which
                        are not supported: such a record is Invalid.'
                      type: string
                    targets:
                      description: targets are the values. An SRV's is "<priority>
                        <weight> <port> <host>".
                      items:
                        maxLength: 4096
                        type: string
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                maxItems: 12000
                type: array
                x-kubernetes-list-type: atomic
              members:
                description: members are the control plane's slots and their holders.
                  The operator keeps this list.
                items:
                  description: Member is a Machine, or a bare Node, and its slot.
                  properties:
                    addresses:
                      description: addresses are the Machine's, one for each family.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    countsFrom:
                      description: |-
                        countsFrom stands in for created when the Machine took the slot from a newer one that it had stood beside.
                        Without it, that would look like an etcd restore.
                      format: date-time
                      type: string
                    created:
                      description: created is when the Machine was created.
                      format: date-time
                      type: string
                    dnsName:
                      description: dnsName is the slot's name.
                      type: string
                    externalAddresses:
                      description: externalAddresses are the Machine's floating IPs.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    machine:
                      description: machine is the Machine's or Node's name.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                      type: string
                    since:
                      description: since is when the slot became Held or Retired.
                      format: date-time
                      type: string
                    slot:
                      description: slot is the N of etcd-N.
                      format: int32
                      maximum: 99
                      minimum: 0
                      type: integer
                    staleAddresses:
                      description: |-
                        staleAddresses are those that the Machine listed after its Ready Node had left them.
                        They stay out of DNS while the Node is not Ready.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    state:
                      description: state is Active, Held (the holder is gone), Waiting
                        (for an address or the slot) or Retired.
                      enum:
                      - Active
                      - Held
                      - Waiting
                      - Retired
                      type: string
                    uid:
                      description: uid tells a Machine from an earlier one of the
                        same name.
                      pattern: ^[-A-Za-z0-9]{0,63}$
                      type: string
                  required:
                  - dnsName
                  - slot
                  - state
                  type: object
                maxItems: 500
                type: array
                x-kubernetes-list-type: atomic
              view:
                default: Internal
                description: view is Internal or External. Only providers of that
                  view get these records.
                enum:
                - Internal
                - External
                type: string
            type: object
          status:
            description: status is each record's state at each provider.
            properties:
              conditions:
                description: 'conditions has Ready: there is a provider, and each
                  has confirmed this generation.'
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
              history:
                description: 'history has the last changes, oldest first: up to 5
                  for each name, and 50 in all.'
                items:
                  description: HistoryEntry is one change to one name.
                  properties:
                    from:
                      description: from is the old targets. It is empty for a new
                        name.
                      type: string
                    name:
                      description: name is the DNS name.
                      type: string
                    time:
                      description: time is when it happened.
                      format: date-time
                      type: string
                    to:
                      description: to is the new targets. It is empty for a name that
                        went.
                      type: string
                    why:
                      description: why is the cause.
                      type: string
                  required:
                  - name
                  - time
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              notes:
                description: notes are things that a person should know, such as an
                  unusable address or a successor that waits.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              recordCount:
                description: recordCount is the number of records that are wanted.
                format: int32
                type: integer
              records:
                description: records has each record. With more than 50, it has only
                  the first 100 that are not simply published.
                items:
                  description: RecordStatus is one record's state.
                  properties:
                    adopted:
                      description: adopted is true when a person has let the name
                        return to an older Machine.
                      type: boolean
                    deleting:
                      description: deleting is true when the name was dropped and
                        some provider still has it.
                      type: boolean
                    held:
                      description: held is true when the Machine is gone and the record
                        is kept for its successor.
                      type: boolean
                    machine:
                      description: machine holds this member name.
                      type: string
                    name:
                      description: name is the record's name.
                      type: string
                    outdated:
                      description: |-
                        outdated is true when the zones know a newer Machine than the cluster does, as after an etcd restore.
                        targets are then what the zones keep.
                      type: boolean
                    pinned:
                      description: pinned is true while a person's pin outranks the
                        Machines.
                      type: boolean
                    pinnedAt:
                      description: pinnedAt is when the pin was made.
                      format: date-time
                      type: string
                    providers:
                      description: providers has the record's state at each provider
                        of its view.
                      items:
                        description: RecordAtProvider is one record's state at one
                          provider.
                        properties:
                          message:
                            description: message gives the cause and the next step.
                            type: string
                          name:
                            description: name is the provider's name.
                            type: string
                          state:
                            description: state is Published, Pending, Conflict, Invalid
                              or Failed.
                            enum:
                            - Published
                            - Pending
                            - Conflict
                            - Invalid
                            - Failed
                            type: string
                        required:
                        - name
                        - state
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    targets:
                      description: 'targets are the values that are wanted: a pin''s,
                        while there is one.'
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    type:
                      description: type is the record's type.
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              summary:
                description: summary repeats records as a table, for describe.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
