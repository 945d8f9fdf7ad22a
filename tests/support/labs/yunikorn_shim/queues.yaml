partitions:
- name: default
  placementrules: [{name: provided, create: true}]
  queues:
  - name: root
    submitacl: "*"
    queues:
    - name: analytics
      resources: {guaranteed: {vcore: 16, memory: 64Gi}, max: {vcore: 40, memory: 160Gi}}
      queues:
      - name: etl
        resources: {guaranteed: {vcore: 8, memory: 32Gi}, max: {vcore: 12, memory: 48Gi, nvidia.com/gpu: 0}}
      - name: adhoc
    - name: ml
      resources: {guaranteed: {nvidia.com/gpu: 2}, max: {vcore: 32, nvidia.com/gpu: 4}}
    - name: spare
