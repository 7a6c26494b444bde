"""Dependency trees, and their conversion to phrases."""
