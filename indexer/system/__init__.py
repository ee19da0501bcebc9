"""What any long-running program needs of its process: logging, progress, limits and waiting."""
