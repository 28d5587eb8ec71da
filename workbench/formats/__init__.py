"""Reading and writing files. A reader gives a `Batch`, and touches no store."""
