"""The sections of searches.py, by job. Each takes the number of searches for a mean, and prints a table."""
