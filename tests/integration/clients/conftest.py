import os
from pathlib import Path

import pytest

LOOPBACK = "127.0.0.1"


@pytest.fixture(scope="module")
def ray_cluster(tmp_path_factory):
    """Two nodes of one CPU each, which talk to nothing but each other."""
    environment = {
        "HOME": str(tmp_path_factory.mktemp("home")),  # Ray keeps the cluster's token there
        "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_DATA_USAGE_DISABLED": "1",
        "RAY_DATA_DISABLE_PROGRESS_BARS": "1",
        # On any system, this keeps Ray from swapping loopback for the address of the default route.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        # Only now, since Ray reads some of those as it is imported.
        import ray
        from ray.cluster_utils import Cluster

        assert not ray._private.ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported too early"
        # Even with the dashboard and usage statistics off, this process would ask the clouds'
        # metadata servers where it is, and tell Ray's makers that statistics are off.
        patch.setattr(ray._private.node.Node, "start_api_server", lambda *_, **__: None)
        cluster = Cluster()
        try:
            for _ in range(2):
                cluster.add_node(
                    node_ip_address=LOOPBACK,
                    num_cpus=1,
                    resources={"TPU": 0},  # on finding one, Ray would ask a metadata server
                    include_dashboard=False,
                    no_monitor=True,
                    object_store_memory=300 << 20,
                )
            patch.setenv("RAY_ADDRESS", cluster.address)
            ray.init(cluster.address, _node_ip_address=LOOPBACK)
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()
