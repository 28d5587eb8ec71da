"""What changes when a memory is used, rewarded or consolidated."""
