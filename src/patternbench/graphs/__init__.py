"""Fixed workflows: JSON node graphs that compete as patterns."""
