# Settings for cluster_exporter; docs/settings.md has every key. Try a change with:
#   cluster_exporter check --config.file THIS_FILE

# These may also be set for one source.
poll_interval: 15s
timeout: 10s
# max_age: 45s          # How long the last good data stays on the page. Default: three polls.
# max_jobs: 20000       # Likewise max_allocations and max_tasks. Totals always cover everything.

# exclude_metrics: [cluster_core_*]

sources:
  # On a worker, this source alone is all that is needed.
  - type: host
    cluster: local

  # - type: yarn
  #   cluster: prod
  #   urls: [http://rm1:8088, http://rm2:8088]
  #   # Exact use per job, from the exporters on the workers. Any scheduler can have this.
  #   host_exporters: {url: "http://{node}:10140"}

  # - type: mesos
  #   cluster: prod
  #   urls: [http://master1:5050, http://master2:5050]
  #   basic_auth: {username: monitor, password_file: /etc/cluster_exporter/mesos.password}

  # - type: slurm
  #   cluster: hpc
  #   urls: [http://controller:6820]

  # - type: hyperqueue
  #   cluster: hpc
  #   server_dir: ~/.hq-server

  # - type: yunikorn
  #   cluster: k8s
  #   urls: [http://yunikorn-service:9080]

  # - type: angel
  #   cluster: prod
  #   urls: [http://rm1:8088, http://rm2:8088]
