"""The Snakemake rules, the capture sequence and the raw-data store."""
