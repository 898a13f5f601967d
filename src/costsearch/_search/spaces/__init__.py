"""What is searched, as numbered nodes with prices."""
