"""Training on several machines, through Ray. docs/scale.md has the design."""
