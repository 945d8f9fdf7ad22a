# In each quiet case, `control` differs in the one respect tested, and does fire.
rule_files: [../../config/rules.yml]
evaluation_interval: 1m

tests:
  - name: a source that neither exporter can read gives one alert
    interval: 1m
    input_series:
      - series: cluster_source_up{cluster="c", source="slurm", instance="a"}
        values: 0 0 stale 0x9
      - series: cluster_source_up{cluster="c", source="slurm", instance="b"}
        values: 0 0 stale 0x9
    alert_rule_test:
      - eval_time: 4m
        alertname: ClusterSourceDown
        exp_alerts: []
      - eval_time: 5m
        alertname: ClusterSourceDown
        exp_alerts:
          - exp_labels: {severity: critical, cluster: c, source: slurm}
            exp_annotations:
              summary: No exporter can read a scheduler.
              description: Every poll of slurm on c fails, so its alerts are blind.
              runbook: docs/runbook.md#clustersourcedown

  - name: quiet for one lost poll or scrape, and while one exporter of a pair works
    interval: 1m
    input_series:
      - series: cluster_source_up{cluster="blip", source="slurm"}
        values: 1x9 0 1x9 stale 1x70
      - series: cluster_source_up{cluster="pair", source="slurm", instance="a"}
        values: 0x90
      - series: cluster_source_up{cluster="pair", source="slurm", instance="b"}
        values: 1x90
      - series: cluster_source_up{cluster="half-gone", source="slurm", instance="a"}
        values: 1x9 stale
      - series: cluster_source_up{cluster="half-gone", source="slurm", instance="b"}
        values: 1x90
      - series: cluster_source_up{cluster="control", source="slurm"}
        values: 0x90
    promql_expr_test:
      - expr: group by (cluster) (present_over_time(ALERTS{alertstate="firing", alertname=~"ClusterSourceDown|ClusterExporterAbsent"}[90m]))
        eval_time: 90m
        exp_samples:
          - {labels: '{cluster="control"}', value: 1}

  - name: a cluster whose exporters have gone is named once
    interval: 1m
    input_series:
      - series: cluster_source_up{cluster="c", source="slurm", instance="a"}
        values: 1x9 stale
      - series: cluster_source_up{cluster="c", source="slurm", instance="b"}
        values: 1x9 stale
      - series: up{job="cluster_exporter", instance="a"}
        values: 1x9 0x80
      - series: up{job="cluster_exporter", instance="b"}
        values: 1x9 0x80
    alert_rule_test:
      - eval_time: 13m
        alertname: ClusterExporterAbsent
        exp_alerts: []
      - eval_time: 20m
        alertname: ClusterExporterAbsent
        exp_alerts:
          - exp_labels: {severity: critical, cluster: c, source: slurm}
            exp_annotations:
              summary: Prometheus gets nothing from an exporter.
              description: No exporter reports slurm on c.
              runbook: docs/runbook.md#clusterexporterabsent

  - name: an exporter that was never reached is absent, although hosts report
    interval: 1m
    input_series:
      - series: up{job="cluster_exporter", instance="a"}
        values: 0x20
      - series: cluster_source_up{cluster="c", source="host"}
        values: 1x20
    alert_rule_test:
      - eval_time: 5m
        alertname: ClusterExporterAbsent
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Prometheus gets nothing from an exporter.
              description: No exporter reports any scheduler.
              runbook: docs/runbook.md#clusterexporterabsent

  - name: an exporter that is not scraped at all is absent
    interval: 1m
    input_series:
      - series: up{job="other"}
        values: 1x20
    alert_rule_test:
      - eval_time: 5m
        alertname: ClusterExporterAbsent
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Prometheus gets nothing from an exporter.
              description: No exporter reports any scheduler.
              runbook: docs/runbook.md#clusterexporterabsent

  - name: host exporters alone are a complete set-up, and those that fail are counted
    interval: 1m
    input_series:
      - series: up{job="cluster_exporter_hosts", cluster="c", instance="n1"}
        values: 0x90
      - series: cluster_source_up{cluster="c", source="host", instance="n2"}
        values: 0x90
      - series: cluster_source_up{cluster="c", source="host", instance="n3"}
        values: 1x90
    alert_rule_test:
      - eval_time: 30m
        alertname: ClusterSourceDown
        exp_alerts: []
      - eval_time: 30m
        alertname: ClusterExporterAbsent
        exp_alerts: []
      - eval_time: 30m
        alertname: ClusterHostExportersDown
        exp_alerts:
          - exp_labels: {severity: info, cluster: c}
            exp_annotations:
              summary: Some workers are not measured.
              description: 2 host exporter(s) in c cannot be scraped or cannot read their machine.
              runbook: docs/runbook.md#clusterhostexportersdown

  - name: too little is measured, unless nothing is allocated or the other exporter measures it
    interval: 1m
    input_series:
      - series: cluster_scheduler_measured_ratio{cluster="c", source="slurm", resource="cpu"}
        values: 0.25x19 stale 0.25x70
      - series: cluster_scheduler_allocated{cluster="c", source="slurm", resource="cpu"}
        values: 100x19 stale 100x70
      - series: cluster_scheduler_measured_ratio{cluster="empty", source="slurm", resource="cpu"}
        values: 0x90
      - series: cluster_scheduler_allocated{cluster="empty", source="slurm", resource="cpu"}
        values: 0x90
      - series: cluster_scheduler_measured_ratio{cluster="pair", source="slurm", resource="cpu", instance="a"}
        values: 0x90
      - series: cluster_scheduler_allocated{cluster="pair", source="slurm", resource="cpu", instance="a"}
        values: 100x90
      - series: cluster_scheduler_measured_ratio{cluster="pair", source="slurm", resource="cpu", instance="b"}
        values: 1x90
      - series: cluster_scheduler_allocated{cluster="pair", source="slurm", resource="cpu", instance="b"}
        values: 100x90
    alert_rule_test:
      - eval_time: 60m
        alertname: ClusterAllocationMostlyUnmeasured
        exp_alerts:
          - exp_labels: {severity: info, cluster: c, source: slurm}
            exp_annotations:
              summary: Too little of the allocation is measured to find what is idle.
              description: >-
                Use is known for only 25% of the CPUs that slurm has allocated on c. The rest count as busy.
              runbook: docs/runbook.md#clusterallocationmostlyunmeasured

  - name: records left out by a cap give one alert
    interval: 1m
    input_series:
      - series: cluster_source_omitted_records{cluster="c", source="slurm", record="job", instance="a"}
        values: 1500x19 stale 1500x70
      - series: cluster_source_omitted_records{cluster="c", source="slurm", record="job", instance="b"}
        values: 1500x19 stale 1500x70
      - series: cluster_source_omitted_records{cluster="c", source="slurm", record="task"}
        values: 0x90
    alert_rule_test:
      - eval_time: 30m
        alertname: ClusterRecordsOmitted
        exp_alerts:
          - exp_labels: {severity: info, cluster: c, source: slurm, record: job}
            exp_annotations:
              summary: A cap leaves records out of the metrics.
              description: 1500 job records of slurm on c have no series of their own.
              runbook: docs/runbook.md#clusterrecordsomitted
