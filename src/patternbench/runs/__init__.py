"""A whole run: the workspace, what to run in it, and the scheduling of trials."""
