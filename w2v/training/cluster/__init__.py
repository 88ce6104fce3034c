"""Training on several machines, through Ray. docs/cluster.md has the design."""
