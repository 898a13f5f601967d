"""Candidates in one line: a list, or sizes."""
