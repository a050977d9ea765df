# One night's refresh on KubeRay. IMAGE is a Ray GPU image with `pip install '.[batch]'` run in it.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  generateName: boxrec-refresh-
spec:
  entrypoint: boxrec refresh s3://shop/catalogue.csv --store s3://shop/store --gpus 1 --wait 900
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  backoffLimit: 2 # a rerun resumes from the finished tiles
  rayClusterSpec:
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"
      template:
        spec:
          containers:
            - name: head
              image: IMAGE
              envFrom: [{ secretRef: { name: boxrec-s3 } }]
              resources:
                limits: { cpu: 4, memory: 16Gi }
    workerGroupSpecs:
      - groupName: gpu
        replicas: 2
        minReplicas: 1
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: IMAGE
                envFrom: [{ secretRef: { name: boxrec-s3 } }]
                resources:
                  limits: { cpu: 8, memory: 64Gi, nvidia.com/gpu: 1 }
