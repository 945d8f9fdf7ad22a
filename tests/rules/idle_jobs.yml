# In each quiet case, the job `control` differs in the one respect tested, and does fire.
rule_files: [../../config/rules.yml]
evaluation_interval: 2m  # promtool ignores the group's own.

tests:
  - name: idle CPUs fire once for two exporters, and a lost scrape does not reset the wait
    interval: 1m
    input_series:
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="1", user="ann", instance="a", resource="cpu"}
        values: 16x19 stale 16x70
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="1", user="ann", instance="a", resource="cpu"}
        values: 12x19 stale 12x70
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="1", user="ann", instance="b", resource="cpu"}
        values: 16x19 stale 16x70
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="1", user="ann", instance="b", resource="cpu"}
        values: 11.5x19 stale 11.5x70
    alert_rule_test:
      - eval_time: 29m
        alertname: ClusterJobIdleAllocatedCpus
        exp_alerts: []
      - eval_time: 30m
        alertname: ClusterJobIdleAllocatedCpus
        exp_alerts:
          - exp_labels: {severity: warning, cluster: c, source: slurm, job_id: "1", user: ann}
            exp_annotations:
              summary: A job leaves most of its CPUs idle.
              description: Job 1 of ann on c holds at least 12.0 CPUs that it does not use.
              runbook: docs/runbook.md#clusterjobidleallocatedcpus

  - name: idle GPUs fire, and so do the idle CPUs beside them
    interval: 1m
    input_series:
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="1", user="ann", resource="gpu"}
        values: 4x19 stale 4x70
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="1", user="ann", resource="gpu"}
        values: 3x19 stale 3x70
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="1", user="ann", resource="cpu"}
        values: 16x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="1", user="ann", resource="cpu"}
        values: 15x90
    alert_rule_test:
      - eval_time: 30m
        alertname: ClusterJobIdleAllocatedGpus
        exp_alerts:
          - exp_labels: {severity: warning, cluster: c, source: slurm, job_id: "1", user: ann}
            exp_annotations:
              summary: A job leaves most of its GPUs idle.
              description: Job 1 of ann on c holds at least 3.0 GPUs that it does not use.
              runbook: docs/runbook.md#clusterjobidleallocatedgpus
      - eval_time: 30m
        alertname: ClusterJobIdleAllocatedCpus
        exp_alerts:
          - exp_labels: {severity: warning, cluster: c, source: slurm, job_id: "1", user: ann}
            exp_annotations:
              summary: A job leaves most of its CPUs idle.
              description: Job 1 of ann on c holds at least 15.0 CPUs that it does not use.
              runbook: docs/runbook.md#clusterjobidleallocatedcpus

  - name: memory far above use fires
    interval: 1m
    input_series:
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="1", user="ann", resource="memory"}
        values: 68719476736x19 stale 68719476736x70
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="1", user="ann", resource="memory"}
        values: 64424509440x19 stale 64424509440x70
    alert_rule_test:
      - eval_time: 59m
        alertname: ClusterJobIdleAllocatedMemory
        exp_alerts: []
      - eval_time: 60m
        alertname: ClusterJobIdleAllocatedMemory
        exp_alerts:
          - exp_labels: {severity: info, cluster: c, source: slurm, job_id: "1", user: ann}
            exp_annotations:
              summary: A job holds far more memory than it uses.
              description: Job 1 of ann on c holds at least 60GiB of memory that it does not use.
              runbook: docs/runbook.md#clusterjobidleallocatedmemory

  - name: quiet for a job in its first minutes
    interval: 1m
    input_series:
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="loading", user="ann", resource="cpu"}
        values: 16x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="loading", user="ann", resource="cpu"}
        values: 16x19 0x70
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="loading", user="ann", resource="gpu"}
        values: 4x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="loading", user="ann", resource="gpu"}
        values: 4x19 0x70
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="loading", user="ann", resource="memory"}
        values: 68719476736x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="loading", user="ann", resource="memory"}
        values: 67645734912x19 0x70
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="short", user="ann", resource="cpu"}
        values: 16x19 stale
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="short", user="ann", resource="cpu"}
        values: 16x19 stale
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="control", user="ann", resource="cpu"}
        values: 16x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="control", user="ann", resource="cpu"}
        values: 16x90
    promql_expr_test:
      - expr: group by (job_id) (present_over_time(ALERTS{alertstate="firing", alertname=~"ClusterJob.*"}[90m]))
        eval_time: 90m
        exp_samples:
          - {labels: '{job_id="control"}', value: 1}

  - name: quiet for one thread on each two-thread core
    interval: 1m
    input_series:
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="one-core", user="ann", resource="cpu"}
        values: 2x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="one-core", user="ann", resource="cpu"}
        values: 1.02x90
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="many-cores", user="ann", resource="cpu"}
        values: 64x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="many-cores", user="ann", resource="cpu"}
        values: 33x90
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="control", user="ann", resource="cpu"}
        values: 64x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="control", user="ann", resource="cpu"}
        values: 48x90
    promql_expr_test:
      - expr: group by (job_id) (present_over_time(ALERTS{alertstate="firing", alertname=~"ClusterJob.*"}[90m]))
        eval_time: 90m
        exp_samples:
          - {labels: '{job_id="control"}', value: 1}

  - name: quiet for the CPUs of a job whose GPUs are busy or not measured
    interval: 1m
    input_series:
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="busy", user="ann", resource="cpu"}
        values: 32x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="busy", user="ann", resource="cpu"}
        values: 30x90
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="busy", user="ann", resource="gpu"}
        values: 4x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="busy", user="ann", resource="gpu"}
        values: 0.4x90
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="unmeasured", user="ann", resource="cpu"}
        values: 32x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="unmeasured", user="ann", resource="cpu"}
        values: 30x90
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="unmeasured", user="ann", resource="gpu"}
        values: 4x90
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="control", user="ann", resource="cpu"}
        values: 32x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="control", user="ann", resource="cpu"}
        values: 30x90
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="control", user="ann", resource="gpu"}
        values: 0x90
    promql_expr_test:
      - expr: group by (job_id) (present_over_time(ALERTS{alertstate="firing", alertname=~"ClusterJob.*"}[90m]))
        eval_time: 90m
        exp_samples:
          - {labels: '{job_id="control"}', value: 1}

  - name: quiet for a job whose use is unknown
    interval: 1m
    input_series:
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="unknown", user="ann", resource="cpu"}
        values: 64x90
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="unknown", user="ann", resource="gpu"}
        values: 8x90
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="unknown", user="ann", resource="memory"}
        values: 549755813888x90
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="no-longer-known", user="ann", resource="cpu"}
        values: 64x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="no-longer-known", user="ann", resource="cpu"}
        values: 64x9 stale
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="control", user="ann", resource="cpu"}
        values: 64x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="control", user="ann", resource="cpu"}
        values: 64x90
    promql_expr_test:
      - expr: group by (job_id) (present_over_time(ALERTS{alertstate="firing", alertname=~"ClusterJob.*"}[90m]))
        eval_time: 90m
        exp_samples:
          - {labels: '{job_id="control"}', value: 1}

  - name: quiet for memory that is needed now and then
    interval: 1m
    input_series:
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="peaks", user="ann", resource="memory"}
        values: 68719476736x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="peaks", user="ann", resource="memory"}
        values: 64424509440x39 0 64424509440x49
      - series: cluster_job_allocated{cluster="c", source="slurm", job_id="control", user="ann", resource="memory"}
        values: 68719476736x90
      - series: cluster_job_idle_allocated{cluster="c", source="slurm", job_id="control", user="ann", resource="memory"}
        values: 64424509440x90
    promql_expr_test:
      - expr: group by (job_id) (present_over_time(ALERTS{alertstate="firing", alertname=~"ClusterJob.*"}[90m]))
        eval_time: 90m
        exp_samples:
          - {labels: '{job_id="control"}', value: 1}
