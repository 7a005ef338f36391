"""What the package asks of the computer: files, a cache folder, cores, threads and a place for messages."""
