# Prometheus alert rules for Troupe. runbook.md says what to do about each. Adjust the thresholds to your traffic.
groups:
  - name: troupe
    rules:
      - alert: TroupeNotLive
        expr: troupe_liveness_problems > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The runtime of {{ $labels.system }} cannot go on without a restart"

      - alert: TroupeStoreUnreadable
        expr: troupe_store_unreadable > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.system }} cannot read its store, so its other gauges are out of date"

      - alert: TroupeRunsStuck
        expr: sum by (job, workflow) (troupe_workflow_open{state="stuck"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} runs of {{ $labels.workflow }} are stuck"

      - alert: TroupeDeadLettersStored
        expr: sum by (job, type) (troupe_stored_dead_letters) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} stored messages for {{ $labels.type }} were given up"

      - alert: TroupeMailBacklog
        expr: sum by (job, type) (troupe_stored_mail) > 1000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} stored messages wait for {{ $labels.type }}"

      - alert: TroupeTypeUnhosted
        expr: sum by (job, type) (troupe_stored_unhosted) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "No node hosts {{ $labels.type }}, and {{ $value }} stored messages or timers wait for it"

      - alert: TroupeProjectionStalled
        expr: max by (job, projection) (troupe_projection_stalled) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The projection {{ $labels.projection }} is stalled"

      - alert: TroupeProjectionBehind
        expr: max by (job, projection) (troupe_projection_lag_seconds) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The projection {{ $labels.projection }} is {{ $value | humanizeDuration }} behind"

      - alert: TroupeLimitBacklog
        expr: sum by (job, limit) (troupe_limit_waiting) > 1000
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} callers wait for the limit {{ $labels.limit }}"

      - alert: TroupeMessagesDropped
        expr: sum by (job, type, reason) (increase(troupe_dead_letters_total{reason=~"mailbox_full|unreachable"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Messages for {{ $labels.type }} were dropped: {{ $labels.reason }}"

      - alert: TroupeActorsCrashing
        expr: sum by (job, type) (increase(troupe_actor_failures_total[10m])) > 100
        labels: {severity: warning}
        annotations:
          summary: "Actors of {{ $labels.type }} crashed {{ $value | humanize }} times in ten minutes"
