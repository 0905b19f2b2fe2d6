"""What a finished run shows: the terminal table, the files, and the page."""
