# promtool test rules deploy/alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 5m
tests:
  - name: a healthy secrev is quiet, though strangers post to its webhook
    interval: 5m
    input_series:
      - {series: 'up{job="secrev"}', values: 1x24}
      - {series: secrev_workers, values: 1x24}
      - {series: 'secrev_repositories{verdict="PASS"}', values: 0x24}
      - {series: 'secrev_repositories{verdict="BLOCK"}', values: 3x24}
      - {series: secrev_alarms_undelivered_oldest_seconds, values: 30x24}
      - {series: secrev_deliveries_unscanned_oldest_seconds, values: 30x24}
      - {series: secrev_work_failing_oldest_seconds, values: 60x24}
      - {series: secrev_night_finished_timestamp_seconds, values: 1x24}
      - {series: 'secrev_webhook_replies_total{code="202"}', values: 0+1x24}
      - {series: 'secrev_webhook_replies_total{code="401"}', values: 0+9x24}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 2h, exp_samples: []}

  - name: a secrev that is stuck says each thing
    interval: 5m
    input_series:
      - {series: 'up{job="secrev"}', values: 1x450}
      - {series: secrev_workers, values: 0x450}
      - {series: 'secrev_repositories{verdict="PASS"}', values: 0x450}
      - {series: secrev_alarms_undelivered_oldest_seconds, values: 0+300x450}
      - {series: secrev_deliveries_unscanned_oldest_seconds, values: 0+300x450}
      - {series: secrev_work_failing_oldest_seconds, values: 0+300x450}
      - {series: secrev_night_finished_timestamp_seconds, values: 1x450}
      - {series: 'secrev_webhook_replies_total{code="202"}', values: 5x450}
      - {series: 'secrev_webhook_replies_total{code="401"}', values: 0+1x450}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 37h
        exp_samples:
          - {labels: '{alertname="SecrevNoWorker"}', value: 1}
          - {labels: '{alertname="SecrevAlarmsUndelivered"}', value: 1}
          - {labels: '{alertname="SecrevPushesUnscanned"}', value: 1}
          - {labels: '{alertname="SecrevWorkFailing"}', value: 1}
          - {labels: '{alertname="SecrevNoRepositories"}', value: 1}
          - {labels: '{alertname="SecrevNightOverdue"}', value: 1}
          - {labels: '{alertname="SecrevWebhooksRefused"}', value: 1}

  - name: a job that is missing is down, and a first night must come
    interval: 5m
    input_series:
      - {series: secrev_night_finished_timestamp_seconds, values: 0x450}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 37h
        exp_samples:
          - {labels: '{alertname="SecrevDown"}', value: 1}
          - {labels: '{alertname="SecrevNoNightYet"}', value: 1}
