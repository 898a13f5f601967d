rules:
  unpinned-uses:
    config:
      policies:
        "actions/*": ref-pin
        "pypa/*": ref-pin
