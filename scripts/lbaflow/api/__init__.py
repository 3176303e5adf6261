"""The Python interface: what the workflow does with files, done with DataFrames."""
