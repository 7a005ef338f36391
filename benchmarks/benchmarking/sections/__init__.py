"""Each module measures a few rows of the table: `measure(bench) -> Findings`."""
