"""Training on the threads of one machine."""
