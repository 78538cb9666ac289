# One run in four shards, a pod each. Set the image and the endpoint, then:
#
#   sed "s/START_TIME/$(date -u +%FT%TZ)/" job.yaml | kubectl create -f -
#   kubectl wait --for=condition=complete --timeout=15m job/meltgen
#   kubectl logs -l job-name=meltgen --tail=-1 | meltgen merge
apiVersion: v1
kind: ConfigMap
metadata:
  name: meltgen
data:
  shop.yaml: |
    entities:
      - name: pod
        count: 200
        attributes:
          service.name: shop
          service.instance.id: 'counter("shop-")'
    metrics:
      - name: orders
        otelType: sum
        aggregationTemporality: cumulative
        isMonotonic: true
        incrementFunction: 'poisson(3)'
        reportingEntities: [pod]
    logs:
      - rate: 10
        body: 'Served order ${randomInt(1, 9999)}'
        reportingEntitiesCounts: { pod: 5 }
    rootSpans:
      - name: GET /cart
        spanKind: server
        rate: 20
        duration: 'logNormal(3, 40)'
        reportingEntity: pod
        childSpans: [SELECT cart]
    childSpans:
      - name: SELECT cart
        spanKind: client
        reportingEntity: pod
---
apiVersion: batch/v1
kind: Job
metadata:
  name: meltgen
spec:
  completionMode: Indexed
  # These two and SHARDS below must be equal.
  completions: 4
  parallelism: 4
  # A second try would send its shard again from the start. The other shards carry on.
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
      containers:
        - name: meltgen
          # Built from the Dockerfile, and pushed where the cluster can pull it.
          image: meltgen:0.2.0
          # Kubernetes counts from 0 and shards from 1. With exec, SIGTERM reaches Node, which reports.
          command:
            - sh
            - -c
            - >-
              exec node /app/dist/cli/bin.js run /definitions
              --shard "$((JOB_COMPLETION_INDEX + 1))/$SHARDS"
              --start "$START" --duration 10m --workers 1 --json
          env:
            - name: SHARDS
              value: "4"
            # One absolute time for all. A pod that starts late catches up at full speed.
            - name: START
              value: "START_TIME"
            - name: OTEL_EXPORTER_OTLP_ENDPOINT
              value: http://collector:4318
          resources:
            # A core for each of --workers.
            requests: { cpu: "1", memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
          volumeMounts:
            - { name: definitions, mountPath: /definitions, readOnly: true }
      volumes:
        - name: definitions
          configMap: { name: meltgen }
