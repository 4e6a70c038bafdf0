"""The C harness, boards and workloads, and the Python that builds them."""
