# Recording and alerting rules for cluster_exporter. docs/runbook.md explains each alert.
#
# Every rule reads a five-minute window, so that a lost poll or scrape resets no alert, and takes the
# maximum over exporters, so that a pair watching one cluster counts once.
groups:
  - name: cluster_exporter_idle
    # These rules read every job. Their windows overlap even at this pace, so they miss no sample.
    interval: 2m
    rules:
      # ---- Thresholds. Change them here; the rules below hold no others. ----

      # Above one half, because a one-thread job on a two-thread core reads 50% idle.
      - {record: "threshold:idle_cpu:ratio", expr: "0.55"}
      - {record: "threshold:idle_cpu:cores", expr: "2"}
      # GPUs that are less idle than this, or not measured, count as busy.
      - {record: "threshold:idle_gpu:ratio", expr: "0.7"}
      - {record: "threshold:idle_gpu:devices", expr: "0.9"}
      - {record: "threshold:idle_memory:ratio", expr: "0.75"}
      - {record: "threshold:idle_memory:bytes", expr: "16 * 2^30"}
      # The share of a cluster's allocated CPUs that must be wasted before waiting work makes it urgent.
      - {record: "threshold:idle_cpu_while_work_waits:ratio", expr: "0.1"}
      # Each idle alert reports this many of a cluster's largest cases. Thousands would take seconds to word.
      - {record: "threshold:idle_alerts:count", expr: "100"}
      - {record: "threshold:measured_cpu:ratio", expr: "0.5"}
      # A killed NodeManager stays "running" on its last figures for ten minutes. A live one checks its
      # health every two, or never if its checks are off. Between these ages, a node may be dead.
      - {record: "threshold:yarn_health_report_late:seconds", expr: "5 * 60"}
      - {record: "threshold:yarn_health_report_unused:seconds", expr: "20 * 60"}

      # ---- Idle amounts, recorded only for the jobs and nodes that leave most of theirs idle. ----

      - record: job_id:cluster_allocated_gpus:avg5m
        expr: max by (cluster, source, job_id, user, queue) (avg_over_time(cluster_job_allocated{resource="gpu"}[5m]) > 0)

      - record: job_id:cluster_mostly_idle_gpus:avg5m
        expr: |
          max by (cluster, source, job_id, user, queue) (avg_over_time(cluster_job_idle_allocated{resource="gpu"}[5m]))
          > job_id:cluster_allocated_gpus:avg5m * scalar(threshold:idle_gpu:ratio)

      # CPUs that feed busy GPUs are not wasted, however little they do.
      - record: job_id:cluster_mostly_idle_cpus:avg5m
        expr: |
          max by (cluster, source, job_id, user, queue) (
            avg_over_time(cluster_job_idle_allocated{resource="cpu"}[5m]) >= scalar(threshold:idle_cpu:cores)
            > avg_over_time(cluster_job_allocated{resource="cpu"}[5m]) * scalar(threshold:idle_cpu:ratio)
          )
          unless on (cluster, source, job_id) (
            job_id:cluster_allocated_gpus:avg5m unless job_id:cluster_mostly_idle_gpus:avg5m
          )

      - record: worker:cluster_allocated_gpus:avg5m
        expr: max by (cluster, source, node, worker) (avg_over_time(cluster_node_allocated{resource="gpu"}[5m]) > 0)

      - record: node:cluster_mostly_idle_cpus:avg5m
        expr: |
          sum by (cluster, source, node) (
            max by (cluster, source, node, worker) (
              avg_over_time(cluster_node_idle_allocated{resource="cpu"}[5m])
              > avg_over_time(cluster_node_allocated{resource="cpu"}[5m]) * scalar(threshold:idle_cpu:ratio)
            )
          ) >= scalar(threshold:idle_cpu:cores)
          unless on (cluster, node) (
            worker:cluster_allocated_gpus:avg5m
            unless on (cluster, node) (
              max by (cluster, source, node, worker) (avg_over_time(cluster_node_idle_allocated{resource="gpu"}[5m]))
              > worker:cluster_allocated_gpus:avg5m * scalar(threshold:idle_gpu:ratio)
            )
          )
          unless on (cluster, source, node) (
            time() - max by (cluster, source, node) (
              last_over_time(cluster_node_last_report_timestamp_seconds{source="yarn"}[5m])
            )
            > scalar(threshold:yarn_health_report_late:seconds)
            < scalar(threshold:yarn_health_report_unused:seconds)
          )

      # A job needs the memory of its peak, so this takes the least idle moment and not the average.
      - record: job_id:cluster_mostly_idle_memory_bytes:min5m
        expr: |
          max by (cluster, source, job_id, user, queue) (
            min_over_time(cluster_job_idle_allocated{resource="memory"}[5m]) >= scalar(threshold:idle_memory:bytes)
            > max_over_time(cluster_job_allocated{resource="memory"}[5m]) * scalar(threshold:idle_memory:ratio)
          )

      # ---- Alerts. Where only the largest are kept, one that is already waiting counts double, so that
      # near-equals do not keep taking each other's place. ----

      - alert: ClusterJobIdleAllocatedCpus
        expr: |
          job_id:cluster_mostly_idle_cpus:avg5m
          and topk by (cluster) (
            scalar(threshold:idle_alerts:count),
            2 * job_id:cluster_mostly_idle_cpus:avg5m and on (cluster, source, job_id) ALERTS{alertname="ClusterJobIdleAllocatedCpus"}
            or job_id:cluster_mostly_idle_cpus:avg5m
          )
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: A job leaves most of its CPUs idle.
          description: >-
            Job {{ $labels.job_id }}{{ with $labels.user }} of {{ . }}{{ end }} on {{ $labels.cluster }}
            holds at least {{ printf "%.1f" $value }} CPUs that it does not use.
          runbook: docs/runbook.md#clusterjobidleallocatedcpus

      # Without `source`, so that a machine seen by its scheduler and by its host exporter gives one alert.
      - alert: ClusterNodeIdleAllocatedCpus
        expr: |
          max by (cluster, node) (
            node:cluster_mostly_idle_cpus:avg5m
            and topk by (cluster) (
              scalar(threshold:idle_alerts:count),
              2 * node:cluster_mostly_idle_cpus:avg5m and on (cluster, node) ALERTS{alertname="ClusterNodeIdleAllocatedCpus"}
              or node:cluster_mostly_idle_cpus:avg5m
            )
          )
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Most of a node's allocated CPUs are idle.
          description: >-
            At least {{ printf "%.1f" $value }} allocated CPUs are idle on {{ $labels.node }}
            in {{ $labels.cluster }}.
          runbook: docs/runbook.md#clusternodeidleallocatedcpus

      # Idle jobs and idle nodes overlap, so this takes the larger of the two sums.
      - alert: ClusterIdleAllocatedCpusWhileWorkWaits
        expr: |
          max by (cluster, source) (
            label_replace(sum by (cluster, source) (job_id:cluster_mostly_idle_cpus:avg5m), "level", "job", "", "")
            or sum by (cluster, source) (node:cluster_mostly_idle_cpus:avg5m)
          )
          > max by (cluster, source) (avg_over_time(cluster_scheduler_allocated{resource="cpu"}[5m]))
            * scalar(threshold:idle_cpu_while_work_waits:ratio)
          and on (cluster, source) min_over_time(cluster_scheduler_pending{resource="cpu"}[5m]) > 0
        for: 30m
        labels:
          severity: critical
        annotations:
          summary: Work waits for CPUs that others hold and do not use.
          description: >-
            Work is waiting in {{ $labels.source }} on {{ $labels.cluster }} while at least
            {{ printf "%.1f" $value }} allocated CPUs are idle.
            {{- range printf "sort_desc(topk(3, job_id:cluster_mostly_idle_cpus:avg5m{cluster=%q, source=%q}))"
            $labels.cluster $labels.source | query }}
            Job {{ .Labels.job_id }}{{ with .Labels.user }} of {{ . }}{{ end }} holds {{ printf "%.1f" .Value }}.
            {{- end }}
          runbook: docs/runbook.md#clusteridleallocatedcpuswhileworkwaits

      - alert: ClusterJobIdleAllocatedGpus
        expr: |
          job_id:cluster_mostly_idle_gpus:avg5m >= scalar(threshold:idle_gpu:devices)
          and topk by (cluster) (
            scalar(threshold:idle_alerts:count),
            2 * job_id:cluster_mostly_idle_gpus:avg5m and on (cluster, source, job_id) ALERTS{alertname="ClusterJobIdleAllocatedGpus"}
            or job_id:cluster_mostly_idle_gpus:avg5m
          )
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: A job leaves most of its GPUs idle.
          description: >-
            Job {{ $labels.job_id }}{{ with $labels.user }} of {{ . }}{{ end }} on {{ $labels.cluster }}
            holds at least {{ printf "%.1f" $value }} GPUs that it does not use.
          runbook: docs/runbook.md#clusterjobidleallocatedgpus

      - alert: ClusterJobIdleAllocatedMemory
        expr: |
          job_id:cluster_mostly_idle_memory_bytes:min5m
          and topk by (cluster) (
            scalar(threshold:idle_alerts:count),
            2 * job_id:cluster_mostly_idle_memory_bytes:min5m and on (cluster, source, job_id) ALERTS{alertname="ClusterJobIdleAllocatedMemory"}
            or job_id:cluster_mostly_idle_memory_bytes:min5m
          )
        for: 1h
        labels:
          severity: info
        annotations:
          summary: A job holds far more memory than it uses.
          description: >-
            Job {{ $labels.job_id }}{{ with $labels.user }} of {{ . }}{{ end }} on {{ $labels.cluster }}
            holds at least {{ humanize1024 $value }}B of memory that it does not use.
          runbook: docs/runbook.md#clusterjobidleallocatedmemory

      - alert: ClusterAllocationMostlyUnmeasured
        expr: |
          max by (cluster, source) (avg_over_time(cluster_scheduler_measured_ratio{resource="cpu"}[5m]))
          < scalar(threshold:measured_cpu:ratio)
          and on (cluster, source) min_over_time(cluster_scheduler_allocated{resource="cpu"}[5m]) > 0
        for: 1h
        labels:
          severity: info
        annotations:
          summary: Too little of the allocation is measured to find what is idle.
          description: >-
            Use is known for only {{ humanizePercentage $value }} of the CPUs that {{ $labels.source }}
            has allocated on {{ $labels.cluster }}. The rest count as busy.
          runbook: docs/runbook.md#clusterallocationmostlyunmeasured

  - name: cluster_exporter_health
    rules:
      # A host whose worker came back under a new id is healthy, and one taken out on purpose is no fault.
      # Nor is a HyperQueue worker that went with the batch job it ran in.
      - alert: ClusterNodeUnhealthy
        expr: |
          max by (cluster, node) (
            max by (cluster, source, node) (last_over_time(cluster_node_healthy[5m])) == 0
            and on (cluster, source, node) last_over_time(cluster_node_info{
              state!~"running|decommissioned|shutdown|stopped|idle timeout|time limit reached|future|.*power.*", parent_job_id=""
            }[5m])
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A node is unhealthy or lost.
          description: >-
            Node {{ $labels.node }} in {{ $labels.cluster }} takes no work.
            {{- range printf "group by (source, state, reason) (cluster_node_info{cluster=%q, node=%q, source!='host'})"
            $labels.cluster $labels.node | query }}
            Its state in {{ .Labels.source }} is {{ .Labels.state }}{{ with .Labels.reason }} ({{ . }}){{ end }}.
            {{- end }}
          runbook: docs/runbook.md#clusternodeunhealthy

      - alert: ClusterGpuDown
        expr: max by (cluster, node, gpu) (last_over_time(cluster_gpu_up[5m]) == 0)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A GPU does not answer.
          description: GPU {{ $labels.gpu }} of {{ $labels.node }} in {{ $labels.cluster }} cannot be read.
          runbook: docs/runbook.md#clustergpudown

      # A task that has done all its iterations is only waiting for the others.
      - alert: ClusterAngelTaskStalled
        expr: |
          (
            max by (cluster, job_id, task) (last_over_time(cluster_task_iteration{source="angel"}[5m]))
            != on (cluster, job_id) group_left (user) topk by (cluster, job_id) (
              1, last_over_time(cluster_job_iterations_planned{source="angel"}[5m])
            )
          )
          and on (cluster, job_id, task) last_over_time(cluster_task_info{source="angel", state="running"}[5m])
          unless on (cluster, job_id, task) changes(cluster_task_iteration{source="angel"}[5m]) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: An Angel task has stopped advancing.
          description: >-
            {{ $labels.task }} of job {{ $labels.job_id }}{{ with $labels.user }} of {{ . }}{{ end }}
            on {{ $labels.cluster }} is stuck at iteration {{ $value }}.
          runbook: docs/runbook.md#clusterangeltaskstalled

      - alert: ClusterSourceDown
        expr: max by (cluster, source) (last_over_time(cluster_source_up{source!="host"}[5m])) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No exporter can read a scheduler.
          description: Every poll of {{ $labels.source }} on {{ $labels.cluster }} fails, so its alerts are blind.
          runbook: docs/runbook.md#clustersourcedown

      # Names the cluster for a day after it was last seen; with none to name, it fires without labels.
      - alert: ClusterExporterAbsent
        expr: |
          (
            group by (cluster, source) (present_over_time(cluster_source_up{source!="host"}[1d]))
            unless on (cluster, source) present_over_time(cluster_source_up{source!="host"}[5m])
          )
          or on () max(max_over_time(up{job="cluster_exporter"}[5m])) == 0
          or on () absent_over_time(cluster_source_up[5m])
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Prometheus gets nothing from an exporter.
          description: >-
            No exporter reports
            {{ with $labels.cluster }}{{ $labels.source }} on {{ . }}{{ else }}any scheduler{{ end }}.
          runbook: docs/runbook.md#clusterexporterabsent

      - alert: ClusterHostExportersDown
        expr: |
          count by (cluster) (
            group by (cluster, instance) (
              last_over_time(up{job="cluster_exporter_hosts"}[5m]) == 0
              or last_over_time(cluster_source_up{source="host"}[5m]) == 0
            )
          )
        for: 30m
        labels:
          severity: info
        annotations:
          summary: Some workers are not measured.
          description: >-
            {{ $value }} host exporter(s){{ with $labels.cluster }} in {{ . }}{{ end }}
            cannot be scraped or cannot read their machine.
          runbook: docs/runbook.md#clusterhostexportersdown

      - alert: ClusterRecordsOmitted
        expr: max by (cluster, source, record) (last_over_time(cluster_source_omitted_records[5m]) > 0)
        for: 30m
        labels:
          severity: info
        annotations:
          summary: A cap leaves records out of the metrics.
          description: >-
            {{ printf "%.0f" $value }} {{ $labels.record }} records of {{ $labels.source }}
            on {{ $labels.cluster }} have no series of their own.
          runbook: docs/runbook.md#clusterrecordsomitted
