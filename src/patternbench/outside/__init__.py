"""What lives beyond patternbench: a team's own agents, HTTP tools and MCP servers."""
