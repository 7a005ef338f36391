"""The `nmt` command: one small module for each subcommand, which parses, calls and prints."""
