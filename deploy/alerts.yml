# Prometheus rules for secrev. They tell of a secrev that cannot do its job; findings go to Slack.
# Send them by a route that does not depend on secrev's Slack channel.
# They expect the job to be named secrev. Every process gives the store's figures, hence max().
groups:
  - name: secrev
    rules:
      - alert: SecrevDown
        expr: up{job="secrev"} == 0 or absent(up{job="secrev"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: secrevd or its store does not answer, or the scrape's token is wrong
          description: Silence means nothing until this ends. Look at /readyz, the log, and the target's error in Prometheus.

      - alert: SecrevNoWorker
        expr: max(secrev_workers) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No process is scanning
          description: Deliveries are stored but not read. Start a secrevd with SECREV_ROLE set to worker or all.

      - alert: SecrevAlarmsUndelivered
        expr: max(secrev_alarms_undelivered_oldest_seconds) > 10 * 60
        labels: {severity: critical}
        annotations:
          summary: An alarm has waited over 10 minutes for Slack
          description: Read it in the log or on the dashboard. secrevd status gives Slack's reason.

      - alert: SecrevPushesUnscanned
        expr: max(secrev_deliveries_unscanned_oldest_seconds) > 15 * 60
        labels: {severity: critical}
        annotations:
          summary: A delivery has waited over 15 minutes for its scan
          description: A leak could be among what is unread. secrevd status names the repository and the cause.

      - alert: SecrevWorkFailing
        expr: max(secrev_work_failing_oldest_seconds) > 30 * 60
        labels: {severity: warning}
        annotations:
          summary: A task has been failing for over 30 minutes
          description: secrevd status gives the error. The work catches up once the cause is mended.

      - alert: SecrevNoRepositories
        expr: sum(secrev_repositories) == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Nothing is being scanned
          description: Install the App on the organisation, or set TARGETS.

      - alert: SecrevNightOverdue
        expr: time() - (max(secrev_night_finished_timestamp_seconds) > 0) > 36 * 3600
        labels: {severity: warning}
        annotations:
          summary: No night has finished for 36 hours
          description: Nothing has checked that the silence is earned. Check SECREV_NIGHTLY or the sweep's timer, and run secrevd sweep.

      - alert: SecrevNoNightYet
        expr: max(secrev_night_finished_timestamp_seconds) == 0
        for: 36h
        labels: {severity: warning}
        annotations:
          summary: No night has ever finished
          description: Check SECREV_NIGHTLY or the sweep's timer, and run secrevd sweep.

      # Anyone can send a wrong signature, so refusals count only while nothing is accepted.
      - alert: SecrevWebhooksRefused
        expr: |
          sum(increase(secrev_webhook_replies_total{code=~"401|403|503"}[30m])) > 0
          unless sum(increase(secrev_webhook_replies_total{code=~"2.."}[30m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Every recent delivery was refused
          description: Pushes are found up to 15 minutes late. Check that GITHUB_WEBHOOK_SECRET is the App's, and that the disk has room.
