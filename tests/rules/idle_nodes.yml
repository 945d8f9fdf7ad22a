# In each quiet case, `control` differs in the one respect tested, and does fire.
rule_files: [../../config/rules.yml]
evaluation_interval: 2m  # promtool ignores the group's own.

tests:
  - name: two exporters and the host's own give one alert, and a lost scrape does not reset the wait
    interval: 1m
    input_series:
      - series: cluster_node_allocated{cluster="c", source="yarn", node="n1", instance="a", resource="cpu"}
        values: 7x19 stale 7x70
      - series: cluster_node_idle_allocated{cluster="c", source="yarn", node="n1", instance="a", resource="cpu"}
        values: 4x19 stale 4x70
      - series: cluster_node_allocated{cluster="c", source="yarn", node="n1", instance="b", resource="cpu"}
        values: 7x19 stale 7x70
      - series: cluster_node_idle_allocated{cluster="c", source="yarn", node="n1", instance="b", resource="cpu"}
        values: 4x19 stale 4x70
      - series: cluster_node_allocated{cluster="c", source="host", node="n1", resource="cpu"}
        values: 7x19 stale 7x70
      - series: cluster_node_idle_allocated{cluster="c", source="host", node="n1", resource="cpu"}
        values: 5x19 stale 5x70
    alert_rule_test:
      - eval_time: 29m
        alertname: ClusterNodeIdleAllocatedCpus
        exp_alerts: []
      - eval_time: 30m
        alertname: ClusterNodeIdleAllocatedCpus
        exp_alerts:
          - exp_labels: {severity: warning, cluster: c, node: n1}
            exp_annotations:
              summary: Most of a node's allocated CPUs are idle.
              description: At least 5.0 allocated CPUs are idle on n1 in c.
              runbook: docs/runbook.md#clusternodeidleallocatedcpus

  - name: the workers of one machine add up
    interval: 1m
    input_series:
      - series: cluster_node_allocated{cluster="c", source="slurm", node="n1", worker="1", resource="cpu"}
        values: 7x90
      - series: cluster_node_idle_allocated{cluster="c", source="slurm", node="n1", worker="1", resource="cpu"}
        values: 4x90
      - series: cluster_node_allocated{cluster="c", source="slurm", node="n1", worker="2", resource="cpu"}
        values: 1x90
      - series: cluster_node_idle_allocated{cluster="c", source="slurm", node="n1", worker="2", resource="cpu"}
        values: 1x90
    alert_rule_test:
      - eval_time: 30m
        alertname: ClusterNodeIdleAllocatedCpus
        exp_alerts:
          - exp_labels: {severity: warning, cluster: c, node: n1}
            exp_annotations:
              summary: Most of a node's allocated CPUs are idle.
              description: At least 5.0 allocated CPUs are idle on n1 in c.
              runbook: docs/runbook.md#clusternodeidleallocatedcpus

  - name: quiet for jobs that are starting, one thread on each two-thread core, and unknown use
    interval: 1m
    input_series:
      - series: cluster_node_allocated{cluster="c", source="slurm", node="starting", resource="cpu"}
        values: 64x90
      - series: cluster_node_idle_allocated{cluster="c", source="slurm", node="starting", resource="cpu"}
        values: 64x19 0x70
      - series: cluster_node_allocated{cluster="c", source="slurm", node="threads", resource="cpu"}
        values: 64x90
      - series: cluster_node_idle_allocated{cluster="c", source="slurm", node="threads", resource="cpu"}
        values: 33x90
      - series: cluster_node_allocated{cluster="c", source="slurm", node="unknown", resource="cpu"}
        values: 64x90
      - series: cluster_node_allocated{cluster="c", source="slurm", node="control", resource="cpu"}
        values: 64x90
      - series: cluster_node_idle_allocated{cluster="c", source="slurm", node="control", resource="cpu"}
        values: 48x90
    promql_expr_test:
      - expr: group by (node) (present_over_time(ALERTS{alertstate="firing", alertname="ClusterNodeIdleAllocatedCpus"}[90m]))
        eval_time: 90m
        exp_samples:
          - {labels: '{node="control"}', value: 1}

  - name: quiet where GPUs are busy or not measured, whichever source knows of them
    interval: 1m
    input_series:
      - series: cluster_node_allocated{cluster="c", source="slurm", node="busy", resource="cpu"}
        values: 64x90
      - series: cluster_node_idle_allocated{cluster="c", source="slurm", node="busy", resource="cpu"}
        values: 60x90
      - series: cluster_node_allocated{cluster="c", source="host", node="busy", resource="gpu"}
        values: 4x90
      - series: cluster_node_idle_allocated{cluster="c", source="host", node="busy", resource="gpu"}
        values: 0.2x90
      - series: cluster_node_allocated{cluster="c", source="host", node="unmeasured", resource="cpu"}
        values: 64x90
      - series: cluster_node_idle_allocated{cluster="c", source="host", node="unmeasured", resource="cpu"}
        values: 60x90
      - series: cluster_node_allocated{cluster="c", source="slurm", node="unmeasured", resource="gpu"}
        values: 4x90
      - series: cluster_node_allocated{cluster="c", source="slurm", node="control", resource="cpu"}
        values: 64x90
      - series: cluster_node_idle_allocated{cluster="c", source="slurm", node="control", resource="cpu"}
        values: 60x90
      - series: cluster_node_allocated{cluster="c", source="slurm", node="control", resource="gpu"}
        values: 4x90
      - series: cluster_node_allocated{cluster="c", source="host", node="control", resource="gpu"}
        values: 4x90
      - series: cluster_node_idle_allocated{cluster="c", source="host", node="control", resource="gpu"}
        values: 4x90
    promql_expr_test:
      - expr: group by (node) (present_over_time(ALERTS{alertstate="firing", alertname="ClusterNodeIdleAllocatedCpus"}[90m]))
        eval_time: 90m
        exp_samples:
          - {labels: '{node="control"}', value: 1}

  - name: quiet for a YARN node that died at 22m and is listed on its last figures until 32m
    interval: 1m
    input_series:
      - series: cluster_node_allocated{cluster="c", source="yarn", node="dead", resource="cpu"}
        values: 8x32 stale
      - series: cluster_node_idle_allocated{cluster="c", source="yarn", node="dead", resource="cpu"}
        values: 8x32 stale
      - series: cluster_node_last_report_timestamp_seconds{cluster="c", source="yarn", node="dead"}
        values: 0+60x22 1320x68
      - series: cluster_node_allocated{cluster="c", source="yarn", node="control", resource="cpu"}
        values: 8x32 stale
      - series: cluster_node_idle_allocated{cluster="c", source="yarn", node="control", resource="cpu"}
        values: 8x32 stale
      - series: cluster_node_last_report_timestamp_seconds{cluster="c", source="yarn", node="control"}
        values: 0+60x90
      - series: cluster_node_allocated{cluster="c", source="yarn", node="control-without-health-checks", resource="cpu"}
        values: 8x90
      - series: cluster_node_idle_allocated{cluster="c", source="yarn", node="control-without-health-checks", resource="cpu"}
        values: 8x90
      - series: cluster_node_last_report_timestamp_seconds{cluster="c", source="yarn", node="control-without-health-checks"}
        values: 0x90
    promql_expr_test:
      - expr: group by (node) (present_over_time(ALERTS{alertstate="firing", alertname="ClusterNodeIdleAllocatedCpus"}[90m]))
        eval_time: 90m
        exp_samples:
          - {labels: '{node="control"}', value: 1}
          - {labels: '{node="control-without-health-checks"}', value: 1}

  - name: waiting work makes it urgent, counting the same CPUs once
    interval: 1m
    input_series:
      - series: cluster_scheduler_allocated{cluster="c", source="slurm", resource="cpu", instance="a"}
        values: 100x19 stale 100x70
      - series: cluster_scheduler_pending{cluster="c", source="slurm", resource="cpu", instance="a"}
        values: 8x19 stale 8x70
      - series: cluster_scheduler_allocated{cluster="c", source="slurm", resource="cpu", instance="b"}
        values: 100x19 stale 100x70
      - series: cluster_scheduler_pending{cluster="c", source="slurm", resource="cpu", instance="b"}
        values: 8x19 stale 8x70
      - series: cluster_node_allocated{cluster="c", source="slurm", node="n1", instance="a", resource="cpu"}
        values: 64x90
      - series: cluster_node_idle_allocated{cluster="c", source="slurm", node="n1", instance="a", resource="cpu"}
        values: 60x90
      - series: cluster_node_allocated{cluster="c", source="slurm", node="n1", instance="b", resource="cpu"}
        values: 64x90
      - series: cluster_node_idle_allocated{cluster="c", source="slurm", node="n1", instance="b", resource="cpu"}
        values: 60x90
      - series: cluster_node_allocated{cluster="c", source="host", node="n1", resource="cpu"}
        values: 64x90
      - series: cluster_node_idle_allocated{cluster="c", source="host", node="n1", resource="cpu"}
        values: 60x90
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="1", user="ann", resource="cpu"}
        values: 48x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="1", user="ann", resource="cpu"}
        values: 45x90
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="2", user="bob", resource="cpu"}
        values: 16x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="2", user="bob", resource="cpu"}
        values: 15x90
    alert_rule_test:
      - eval_time: 29m
        alertname: ClusterIdleAllocatedCpusWhileWorkWaits
        exp_alerts: []
      - eval_time: 30m
        alertname: ClusterIdleAllocatedCpusWhileWorkWaits
        exp_alerts:
          - exp_labels: {severity: critical, cluster: c, source: slurm}
            exp_annotations:
              summary: Work waits for CPUs that others hold and do not use.
              description: >-
                Work is waiting in slurm on c while at least 60.0 allocated CPUs are idle. Job 1 of ann
                holds 45.0. Job 2 of bob holds 15.0.
              runbook: docs/runbook.md#clusteridleallocatedcpuswhileworkwaits

  - name: not urgent when nothing waits, or little is wasted
    interval: 1m
    input_series:
      - series: cluster_scheduler_allocated{cluster="nothing-waits", source="slurm", resource="cpu"}
        values: 100x90
      - series: cluster_scheduler_pending{cluster="nothing-waits", source="slurm", resource="cpu"}
        values: 0x90
      - series: cluster_node_allocated{cluster="nothing-waits", source="slurm", node="n1", resource="cpu"}
        values: 64x90
      - series: cluster_node_idle_allocated{cluster="nothing-waits", source="slurm", node="n1", resource="cpu"}
        values: 60x90
      - series: cluster_scheduler_allocated{cluster="large", source="slurm", resource="cpu"}
        values: 10000x90
      - series: cluster_scheduler_pending{cluster="large", source="slurm", resource="cpu"}
        values: 8x90
      - series: cluster_node_allocated{cluster="large", source="slurm", node="n1", resource="cpu"}
        values: 64x90
      - series: cluster_node_idle_allocated{cluster="large", source="slurm", node="n1", resource="cpu"}
        values: 60x90
      - series: cluster_scheduler_allocated{cluster="control", source="slurm", resource="cpu"}
        values: 100x90
      - series: cluster_scheduler_pending{cluster="control", source="slurm", resource="cpu"}
        values: 8x90
      - series: cluster_node_allocated{cluster="control", source="slurm", node="n1", resource="cpu"}
        values: 64x90
      - series: cluster_node_idle_allocated{cluster="control", source="slurm", node="n1", resource="cpu"}
        values: 60x90
    promql_expr_test:
      - expr: group by (cluster) (present_over_time(ALERTS{alertstate="firing", alertname="ClusterIdleAllocatedCpusWhileWorkWaits"}[90m]))
        eval_time: 90m
        exp_samples:
          - {labels: '{cluster="control"}', value: 1}
