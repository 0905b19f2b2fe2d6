"""One pattern on one task: agents, the Context that they act through, and the trace."""
