"""Connecting to a Dask cluster."""

from typing import Any

from vpematch.errors import VpematchError

CONNECT_SECONDS = 10


def connect(address: str) -> Any:
    try:
        import dask
        from distributed import Client
        from distributed.comm.addressing import resolve_address
    except ImportError:
        raise VpematchError("--scheduler needs Dask: install vpematch[cluster]") from None
    # A shard is meant to travel whole.
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})
    try:
        resolve_address(address)  # A client takes long to give up on a malformed one.
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise VpematchError(f"--scheduler {address}: {error}") from None
