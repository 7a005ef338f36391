"""What any package may use: errors, plain values, files, threads and messages."""
