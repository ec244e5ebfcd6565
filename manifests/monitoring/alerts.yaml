apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: master-dns
  namespace: openshift-master-dns
spec:
  groups:
  # Each rule drops the replica's labels, so that an alert outlasts a change of leader.
  - name: master-dns
    rules:
    # Route53 alone may take a minute to confirm a change.
    - alert: MasterDNSRecordWrong
      expr: min by (namespace, provider, name) (master_dns_name_right) == 0
      for: 5m
      labels: {severity: critical}
      annotations:
        summary: A control-plane name is not right in DNS.
        description: "{{ $labels.name }} has not been right at provider {{ $labels.provider }} for 5 minutes. `oc masterdns status` gives the cause."
        runbook_url: https://github.com/master-dns/master-dns-operator/blob/main/docs/runbooks/alerts.md#masterdnsrecordwrong
    - alert: MasterDNSOperatorDown
      expr: absent(master_dns_leader == 1)
      for: 5m
      labels: {severity: critical, namespace: openshift-master-dns}
      annotations:
        summary: No replica of master-dns-operator leads.
        description: "The records stay as they are, but none will follow a replaced master."
        runbook_url: https://github.com/master-dns/master-dns-operator/blob/main/docs/runbooks/alerts.md#masterdnsoperatordown
    - alert: MasterDNSProviderDown
      expr: max by (namespace, provider) (master_dns_provider_up) == 0
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: A DNS provider cannot be used.
        description: "Provider {{ $labels.provider }} has failed for 5 minutes, so no change can reach it. `oc masterdns status` gives the cause."
        runbook_url: https://github.com/master-dns/master-dns-operator/blob/main/docs/runbooks/alerts.md#masterdnsproviderdown
    - alert: MasterDNSCannotDecide
      expr: max by (namespace, reason) (master_dns_degraded{reason=~"NoConfig|NoSettings|NoMembers|CannotRead"}) == 1
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: The operator cannot tell what the records should be.
        description: "It is Degraded with the reason {{ $labels.reason }}. `oc describe mdnsconfig instance` gives the next step."
        runbook_url: https://github.com/master-dns/master-dns-operator/blob/main/docs/runbooks/alerts.md#masterdnscannotdecide
    # An orphan harms nothing while it waits.
    - alert: MasterDNSDeletionStopped
      expr: max by (namespace, provider, reason) (master_dns_deletions_waiting{reason!="Orphan"}) > 0
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: A deletion of DNS records waits for a person.
        description: "At provider {{ $labels.provider }}, {{ $value }} name(s) wait ({{ $labels.reason }}). `oc masterdns confirm` lists them, and asks."
        runbook_url: https://github.com/master-dns/master-dns-operator/blob/main/docs/runbooks/alerts.md#masterdnsdeletionstopped
    - alert: MasterDNSOtherRecordsWrong
      expr: |
        max by (namespace, provider) (master_dns_oldest_wrong_seconds) > 1800
        unless on (namespace, provider) master_dns_name_right == 0
      labels: {severity: warning}
      annotations:
        summary: A fleet cluster's, a node's or a person's name is not right in DNS.
        description: "A name has not been right at provider {{ $labels.provider }} for over 30 minutes. `oc get mdns -n openshift-master-dns` shows whose."
        runbook_url: https://github.com/master-dns/master-dns-operator/blob/main/docs/runbooks/alerts.md#masterdnsotherrecordswrong
    - alert: MasterDNSPinOld
      expr: max by (namespace, view, name) (master_dns_pin_age_seconds) > 86400
      labels: {severity: warning}
      annotations:
        summary: A name has been pinned for more than a day.
        description: "{{ $labels.name }} is pinned in the {{ $labels.view }} view, and does not follow its Machine. `oc masterdns unpin` ends that."
        runbook_url: https://github.com/master-dns/master-dns-operator/blob/main/docs/runbooks/alerts.md#masterdnspinold
    - alert: MasterDNSAgentStale
      expr: max by (namespace, pod) (master_dns_agent_api_connected) == 0
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: An agent answers from its snapshot.
        description: "Pod {{ $labels.pod }} has not followed the API server for 15 minutes, so its answers may be out of date."
        runbook_url: https://github.com/master-dns/master-dns-operator/blob/main/docs/runbooks/alerts.md#masterdnsagentstale
