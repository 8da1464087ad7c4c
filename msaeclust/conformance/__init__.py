"""The cases with which a port is checked, step by step."""
