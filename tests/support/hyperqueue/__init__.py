"""A mock HyperQueue server, and the recorded or synthetic messages that it sends."""
