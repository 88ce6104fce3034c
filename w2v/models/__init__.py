"""The public models. Each reads its input, and hands a job to the one trainer."""
