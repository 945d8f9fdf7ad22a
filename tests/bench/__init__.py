"""Generates large clusters, checks the exporter's totals on them, and measures what that costs."""
