"""What readings amount to, for the flaky planner. docs/methods/metric.md has the method."""
