"""A scratch PostgreSQL with the extension installed, for the demo, the tests and the benchmarks."""

from .cluster import Cluster, Database
from .installation import Installation, installation
from .support import ROOT, data_dir, free_port, wait_until

__all__ = ["ROOT", "Cluster", "Database", "Installation", "data_dir", "free_port", "installation", "wait_until"]
