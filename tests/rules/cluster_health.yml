# In each quiet case, `control` differs in the one respect tested, and does fire.
rule_files: [../../config/rules.yml]
evaluation_interval: 1m

tests:
  - name: an unhealthy node gives one alert with the scheduler's reason
    interval: 1m
    input_series:
      - series: cluster_node_healthy{cluster="c", source="yarn", node="n1", instance="a"}
        values: 0x5 stale 0x84
      - series: cluster_node_info{cluster="c", source="yarn", node="n1", state="unhealthy", reason="disks failed", instance="a"}
        values: 1x90
      - series: cluster_node_healthy{cluster="c", source="yarn", node="n1", instance="b"}
        values: 0x5 stale 0x84
      - series: cluster_node_info{cluster="c", source="yarn", node="n1", state="unhealthy", reason="disks failed", instance="b"}
        values: 1x90
      - series: cluster_node_healthy{cluster="c", source="host", node="n1"}
        values: 1x90
      - series: cluster_node_info{cluster="c", source="host", node="n1"}
        values: 1x90
    alert_rule_test:
      - eval_time: 14m
        alertname: ClusterNodeUnhealthy
        exp_alerts: []
      - eval_time: 15m
        alertname: ClusterNodeUnhealthy
        exp_alerts:
          - exp_labels: {severity: warning, cluster: c, node: n1}
            exp_annotations:
              summary: A node is unhealthy or lost.
              description: Node n1 in c takes no work. Its state in yarn is unhealthy (disks failed).
              runbook: docs/runbook.md#clusternodeunhealthy

  - name: quiet for a node that is back within ten minutes, replaced, or taken out on purpose
    interval: 1m
    input_series:
      - series: cluster_node_healthy{cluster="c", source="yarn", node="back"}
        values: 0x10 1x80
      - series: cluster_node_info{cluster="c", source="yarn", node="back", state="lost"}
        values: 1x90
      - series: cluster_node_healthy{cluster="c", source="yarn", node="replaced", worker="1"}
        values: 0x90
      - series: cluster_node_info{cluster="c", source="yarn", node="replaced", state="lost", worker="1"}
        values: 1x90
      - series: cluster_node_healthy{cluster="c", source="yarn", node="replaced", worker="2"}
        values: 1x90
      - series: cluster_node_info{cluster="c", source="yarn", node="replaced", state="running", worker="2"}
        values: 1x90
      - series: cluster_node_healthy{cluster="c", source="yarn", node="retired"}
        values: 0x90
      - series: cluster_node_info{cluster="c", source="yarn", node="retired", state="decommissioned"}
        values: 1x90
      - series: cluster_node_healthy{cluster="c", source="hyperqueue", node="ended"}
        values: 0x90
      - series: cluster_node_info{cluster="c", source="hyperqueue", node="ended", state="idle timeout"}
        values: 1x90
      - series: cluster_node_healthy{cluster="c", source="hyperqueue", node="borrowed"}
        values: 0x90
      - series: cluster_node_info{cluster="c", source="hyperqueue", node="borrowed", state="connection lost", parent_job_id="7"}
        values: 1x90
      - series: cluster_node_healthy{cluster="c", source="slurm", node="asleep"}
        values: 0x90
      - series: cluster_node_info{cluster="c", source="slurm", node="asleep", state="idle+powered_down"}
        values: 1x90
      - series: cluster_node_healthy{cluster="c", source="yarn", node="control"}
        values: 0x90
      - series: cluster_node_info{cluster="c", source="yarn", node="control", state="lost"}
        values: 1x90
    promql_expr_test:
      - expr: group by (node) (present_over_time(ALERTS{alertstate="firing", alertname="ClusterNodeUnhealthy"}[90m]))
        eval_time: 90m
        exp_samples:
          - {labels: '{node="control"}', value: 1}

  - name: a GPU that is down gives one alert
    interval: 1m
    input_series:
      - series: cluster_gpu_up{cluster="c", source="host", node="n1", gpu="2"}
        values: 0x5 stale 0x84
      - series: cluster_gpu_up{cluster="c", source="hyperqueue", node="n1", gpu="2"}
        values: 0x5 stale 0x84
      - series: cluster_gpu_up{cluster="c", source="host", node="n1", gpu="3"}
        values: 1x4 0 1x85
    alert_rule_test:
      - eval_time: 10m
        alertname: ClusterGpuDown
        exp_alerts:
          - exp_labels: {severity: warning, cluster: c, node: n1, gpu: "2"}
            exp_annotations:
              summary: A GPU does not answer.
              description: GPU 2 of n1 in c cannot be read.
              runbook: docs/runbook.md#clustergpudown

  - name: of Angel's tasks, only one that runs, has work left and does not advance is stalled
    interval: 1m
    input_series:
      - series: cluster_job_iterations_planned{cluster="c", source="angel", user="ann", instance="a", job_id="app_1"}
        values: 20x90
      - series: cluster_job_iterations_planned{cluster="c", source="angel", user="ann", instance="b", job_id="app_1"}
        values: 20x90
      - series: cluster_task_iteration{cluster="c", source="angel", task="task_0", job_id="app_1", instance="a"}
        values: 7x19 stale 7x70
      - series: cluster_task_info{cluster="c", source="angel", task="task_0", state="running", job_id="app_1", instance="a"}
        values: 1x90
      - series: cluster_task_iteration{cluster="c", source="angel", task="task_0", job_id="app_1", instance="b"}
        values: 7x19 stale 7x70
      - series: cluster_task_info{cluster="c", source="angel", task="task_0", state="running", job_id="app_1", instance="b"}
        values: 1x90
      - series: cluster_task_iteration{cluster="c", source="angel", task="task_1", job_id="app_1"}
        values: 1x19 2x19 3x50
      - series: cluster_task_info{cluster="c", source="angel", task="task_1", state="running", job_id="app_1"}
        values: 1x90
      - series: cluster_task_iteration{cluster="c", source="angel", task="task_2", job_id="app_1"}
        values: 20x90
      - series: cluster_task_info{cluster="c", source="angel", task="task_2", state="running", job_id="app_1"}
        values: 1x90
      - series: cluster_task_iteration{cluster="c", source="angel", task="task_3", job_id="app_1"}
        values: 7x90
      - series: cluster_task_info{cluster="c", source="angel", task="task_3", state="success", job_id="app_1"}
        values: 1x90
    alert_rule_test:
      - eval_time: 29m
        alertname: ClusterAngelTaskStalled
        exp_alerts: []
      - eval_time: 30m
        alertname: ClusterAngelTaskStalled
        exp_alerts:
          - exp_labels: {severity: warning, cluster: c, job_id: app_1, task: task_0, user: ann}
            exp_annotations:
              summary: An Angel task has stopped advancing.
              description: task_0 of job app_1 of ann on c is stuck at iteration 7.
              runbook: docs/runbook.md#clusterangeltaskstalled
