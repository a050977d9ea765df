# For a cluster whose image has no boxrec. From the root of a checkout:
#   ray job submit --working-dir . --runtime-env jobs/runtime-env.yaml -- python -m boxrec.jobs refresh ...
# The list is pyproject.toml's dependencies and its batch extra, less Ray, which the cluster has.
pip:
  - click>=8.2
  - fastexcel>=0.14
  - httptools>=0.6
  - lancedb>=0.42
  - msgspec>=0.19
  - numba>=0.68
  - numpy>=2
  - obstore>=0.12
  - open-clip-torch>=3.2
  - pillow>=11.3
  - platformdirs>=4
  - polars>=2.2
  - prometheus-client>=0.21
  - pyarrow>=20
  - safetensors>=0.5
  - scipy>=1.15
  - sqlite-utils>=4.4
  - starlette>=1.11
  - swagger-ui-py>=25.7.1
  - timm>=1.0.32
  - torch>=2.13
  - torchvision>=0.28,<0.30
  - tqdm>=4.66
  - urllib3>=2.6
  - uvicorn>=0.35
  - uvloop>=0.21
  - xxhash>=3.5
excludes: [".*", "/benchmarks", "/build", "/docs", "/tests"]
config:
  setup_timeout_seconds: 1800
