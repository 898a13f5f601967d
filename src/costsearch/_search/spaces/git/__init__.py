"""The commits of a git history."""
