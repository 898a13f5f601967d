"""The planner for a test whose verdicts cannot be trusted one by one."""
