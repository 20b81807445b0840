"""Files on disk: models, run folders, metrics and checkpoints."""
