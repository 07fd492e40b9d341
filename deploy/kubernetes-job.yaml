# Plays a scenario from four pods at once. docs/scale.md has the commands that go with it.
apiVersion: batch/v1
kind: Job
metadata:
  name: roomscope
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A shard that fails is not played again, and does not stop the others.
  backoffLimitPerIndex: 0
  activeDeadlineSeconds: 3600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: roomscope
          image: roomscope # the image that you built from the Dockerfile
          command: [sh, -c]
          # Kubernetes counts from 0. Standard output is the run alone, so that the pod's log can be merged.
          # exec lets an eviction's signal reach Roomscope, which then prints what it has.
          args:
            - >-
              exec roomscope play /plan/roomscope.yaml --url "$URL" --start-at "$START_AT"
              --shard "`expr $JOB_COMPLETION_INDEX + 1`/4" --json 2> /dev/termination-log
          envFrom:
            - configMapRef: {name: roomscope-run}
          resources:
            requests: {cpu: "1", memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
          volumeMounts:
            - {name: plan, mountPath: /plan}
      volumes:
        - name: plan
          configMap: {name: roomscope-plan}
