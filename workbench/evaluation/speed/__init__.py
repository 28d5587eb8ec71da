"""Benchmarks of speed, and the synthetic stores that they run on."""
