"""The workloads, by area."""
