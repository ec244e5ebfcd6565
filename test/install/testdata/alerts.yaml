# For `promtool test rules`, beside the PrometheusRule's spec in rules.yaml. A sample is a minute.
# The pods a and b are the two replicas.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
- name: a wrong record fires through a change of leader, and a slow confirmation does not
  interval: 1m
  input_series:
  - {series: 'master_dns_name_right{pod="a", provider="aws", name="etcd-0"}', values: 1 0 0 0 stale}
  - {series: 'master_dns_name_right{pod="b", provider="aws", name="etcd-0"}', values: _x4 0x4 1}
  - {series: 'master_dns_name_right{pod="b", provider="aws", name="etcd-1"}', values: 1 0 0 1x9}
  promql_expr_test:
  - {eval_time: 5m, expr: &RecordWrong 'count without (alertname, alertstate) (ALERTS{alertname="MasterDNSRecordWrong", alertstate="firing"})', exp_samples: []}
  - {eval_time: 6m, expr: *RecordWrong, exp_samples: [{labels: '{provider="aws", name="etcd-0", severity="critical"}', value: 1}]}
  - {eval_time: 9m, expr: *RecordWrong, exp_samples: []}
- name: a standby is no leader
  interval: 1m
  input_series:
  - {series: 'master_dns_leader{pod="a"}', values: 1 1 stale}
  - {series: 'master_dns_leader{pod="b"}', values: 0x8 1}
  promql_expr_test:
  - {eval_time: 6m, expr: &OperatorDown 'count without (alertname, alertstate) (ALERTS{alertname="MasterDNSOperatorDown", alertstate="firing"})', exp_samples: []}
  - {eval_time: 7m, expr: *OperatorDown, exp_samples: [{labels: '{namespace="openshift-master-dns", severity="critical"}', value: 1}]}
  - {eval_time: 9m, expr: *OperatorDown, exp_samples: []}
- name: a dead provider fires, and a short outage does not
  interval: 1m
  input_series:
  - {series: 'master_dns_provider_up{pod="a", provider="dead"}', values: 1 0x9}
  - {series: 'master_dns_provider_up{pod="a", provider="flaky"}', values: 1 0 0 1 0 0 1x4}
  promql_expr_test:
  - {eval_time: 5m, expr: &ProviderDown 'count without (alertname, alertstate) (ALERTS{alertname="MasterDNSProviderDown", alertstate="firing"})', exp_samples: []}
  - {eval_time: 6m, expr: *ProviderDown, exp_samples: [{labels: '{provider="dead", severity="warning"}', value: 1}]}
- name: only the reasons that have no alert of their own
  interval: 1m
  input_series:
  - {series: 'master_dns_degraded{pod="a", reason="NoMembers"}', values: 1x20}
  - {series: 'master_dns_degraded{pod="a", reason="ProviderFailed"}', values: 1x20}
  promql_expr_test:
  - {eval_time: 14m, expr: &CannotDecide 'count without (alertname, alertstate) (ALERTS{alertname="MasterDNSCannotDecide", alertstate="firing"})', exp_samples: []}
  - {eval_time: 15m, expr: *CannotDecide, exp_samples: [{labels: '{reason="NoMembers", severity="warning"}', value: 1}]}
- name: a stopped deletion fires until it is confirmed, and an orphan does not
  interval: 1m
  input_series:
  - {series: 'master_dns_deletions_waiting{pod="a", provider="aws", reason="UnusualShare"}', values: 0 20x6 0}
  - {series: 'master_dns_deletions_waiting{pod="a", provider="aws", reason="Orphan"}', values: 3x9}
  promql_expr_test:
  - {eval_time: 5m, expr: &DeletionStopped 'count without (alertname, alertstate) (ALERTS{alertname="MasterDNSDeletionStopped", alertstate="firing"})', exp_samples: []}
  - {eval_time: 6m, expr: *DeletionStopped, exp_samples: [{labels: '{provider="aws", reason="UnusualShare", severity="warning"}', value: 1}]}
  - {eval_time: 8m, expr: *DeletionStopped, exp_samples: []}
- name: other names, unless the control plane's own explain it
  interval: 1m
  input_series:
  - {series: 'master_dns_oldest_wrong_seconds{pod="a", provider="aws"}', values: 0+60x40}
  - {series: 'master_dns_name_right{pod="a", provider="aws", name="etcd-0"}', values: 1x40}
  - {series: 'master_dns_oldest_wrong_seconds{pod="a", provider="bind"}', values: 0+60x40}
  - {series: 'master_dns_name_right{pod="a", provider="bind", name="etcd-0"}', values: 0x40}
  promql_expr_test:
  - {eval_time: 30m, expr: &OtherRecordsWrong 'count without (alertname, alertstate) (ALERTS{alertname="MasterDNSOtherRecordsWrong", alertstate="firing"})', exp_samples: []}
  - {eval_time: 31m, expr: *OtherRecordsWrong, exp_samples: [{labels: '{provider="aws", severity="warning"}', value: 1}]}
- name: a pin turns a day old
  interval: 1m
  input_series:
  - {series: 'master_dns_pin_age_seconds{pod="a", view="Internal", name="etcd-0"}', values: 86280+60x4 stale}
  promql_expr_test:
  - {eval_time: 2m, expr: &PinOld 'count without (alertname, alertstate) (ALERTS{alertname="MasterDNSPinOld", alertstate="firing"})', exp_samples: []}
  - {eval_time: 3m, expr: *PinOld, exp_samples: [{labels: '{view="Internal", name="etcd-0", severity="warning"}', value: 1}]}
  - {eval_time: 5m, expr: *PinOld, exp_samples: []}
- name: one agent of two loses the API server
  interval: 1m
  input_series:
  - {series: 'master_dns_agent_api_connected{pod="a"}', values: 0x20}
  - {series: 'master_dns_agent_api_connected{pod="b"}', values: 1x20}
  promql_expr_test:
  - {eval_time: 14m, expr: &AgentStale 'count without (alertname, alertstate) (ALERTS{alertname="MasterDNSAgentStale", alertstate="firing"})', exp_samples: []}
  - {eval_time: 15m, expr: *AgentStale, exp_samples: [{labels: '{pod="a", severity="warning"}', value: 1}]}
