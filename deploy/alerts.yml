# Prometheus alert rules for a scrape job named "pith". Add this file to `rule_files`.
groups:
  - name: pith
    rules:
      - alert: PithDown
        expr: up{job="pith"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is down, or has started without its database."
      - alert: PithLinksFailing
        expr: sum by (instance) (rate(pith_requests_total{door="visitor",status="5xx"}[5m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Visitors to {{ $labels.instance }} are getting errors."
      - alert: PithClicksLost
        expr: increase(pith_clicks_lost_total[15m]) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has lost clicks ({{ $labels.cause }})."
      - alert: PithDiskFull
        expr: pith_journal_reserve_in_use == 1 and pith_disk_low == 1
        labels: { severity: critical }
        annotations:
          summary: "The disk of {{ $labels.instance }} is full, and its journal is using up its reserve."
      - alert: PithJournalFilling
        expr: pith_journal_backlog_bytes / pith_journal_limit_bytes > 0.5
        labels: { severity: critical }
        annotations:
          summary: "The journal of {{ $labels.instance }} is over half full."
      - alert: PithDatabaseDown
        expr: pith_database_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} can't reach its database. Links go on working."
      - alert: PithTaskDown
        expr: pith_task_up == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The task {{ $labels.task }} of {{ $labels.instance }} keeps crashing."
      - alert: PithDiskLow
        expr: pith_disk_low == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The disk of {{ $labels.instance }} is nearly full."
      - alert: PithCountingBehind
        expr: pith_journal_backlog_age_seconds > 600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Clicks have waited over ten minutes on {{ $labels.instance }}."
      - alert: PithBackupOld
        expr: pith_backup_age_seconds > 2 * (pith_backup_interval_seconds > 0)
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Two backups in a row haven't been made."
      - alert: PithNoSnapshot
        expr: pith_snapshot_whole == 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} would fail links in a database outage."
      - alert: PithCertificateEnding
        expr: pith_certificate_life_seconds < 14 * 86400
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "A certificate isn't being renewed. Run `pith doctor`."
      - alert: PithJobsFailing
        expr: pith_jobs_failing > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "Jobs are failing. See Admin, Machines."
