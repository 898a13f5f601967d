"""From the evidence to the next probes."""
