"""Hosts: each imports one runtime, starts workers, and enforces their limits."""
