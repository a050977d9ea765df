"""A Ray head on loopback, and a node for each line of input: python -m tests.two_nodes PORT DASHBOARD"""

import sys

from ray.cluster_utils import Cluster

if __name__ == "__main__":
    size = {"num_cpus": 1, "object_store_memory": 200_000_000}
    cluster = Cluster()
    try:
        cluster.add_node(
            gcs_server_port=int(sys.argv[1]), include_dashboard=True, dashboard_port=int(sys.argv[2]), **size
        )
        for _ in sys.stdin:
            cluster.add_node(**size)
    finally:
        cluster.shutdown()
