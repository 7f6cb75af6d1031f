# The image holds assay, git and your agent, with agent.yaml and assay-baseline.yaml in /work; see the Dockerfile.
#
#   kubectl create -f kubernetes.yml
#   kubectl wait --for=condition=complete --timeout=30m job/assay-shard
#   kubectl patch job/assay-gate -p '{"spec":{"suspend":false}}'
#   kubectl wait --for=condition=complete --timeout=2m job/assay-gate    # times out if the gate failed
#   kubectl logs job/assay-gate
#   kubectl delete -f kubernetes.yml    # also the reports, so that the next run cannot merge them
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: assay-results}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: assay-shard}
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001}
      volumes: [{name: results, persistentVolumeClaim: {claimName: assay-results}}]
      containers:
        - name: assay
          image: registry.example.com/my-agent-assay
          volumeMounts: [{name: results, mountPath: /work/results}]
          command:
            - sh
            - -c
            # Kubernetes counts from 0, and assay from 1. The 3 is that of completions.
            # A shard that has a report has done its part. The merge decides.
            - |
              i=$((JOB_COMPLETION_INDEX + 1))
              assay run --target agent.yaml --baseline assay-baseline.yaml \
                --shard "$i/3" --out "results/shards/$i" || test -f "results/shards/$i/report.json"
---
apiVersion: batch/v1
kind: Job
metadata: {name: assay-gate}
spec:
  suspend: true
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001}
      volumes: [{name: results, persistentVolumeClaim: {claimName: assay-results}}]
      containers:
        - name: assay
          image: registry.example.com/my-agent-assay
          volumeMounts: [{name: results, mountPath: /work/results}]
          command: [sh, -c, "assay merge results/shards/* --out results/assay-out"]
