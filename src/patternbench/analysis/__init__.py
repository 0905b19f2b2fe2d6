"""From finished trials to figures and a verdict. Nothing here runs an agent."""
