"""Runs Python with these arguments as the client of a Spark Connect server on loopback."""

import os
import socket
import subprocess
import sys
import tempfile

from clouddq_spark.runtime.session import get_spark


def main() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as warehouse:
        get_spark(
            {
                "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
                "spark.connect.grpc.binding.address": "127.0.0.1",
                "spark.connect.grpc.binding.port": str(port),
                "spark.sql.shuffle.partitions": "2",
                "spark.sql.warehouse.dir": warehouse,
            }
        )
        client = {**os.environ, "SPARK_REMOTE": f"sc://127.0.0.1:{port}"}
        return subprocess.run([sys.executable, *sys.argv[1:]], env=client, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
