"""What the rules call. No other part of the package knows of Snakemake."""
