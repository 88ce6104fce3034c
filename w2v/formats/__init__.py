"""One module per file format. They know keys, arrays and JSON metadata only."""
