"""The steps of Algorithm 1, fast: members in stacks, each pass one XLA loop, a process a core."""
