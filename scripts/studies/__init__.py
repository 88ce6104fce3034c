"""The studies that `scripts/experiments` runs. Each yields the rows of one table."""
