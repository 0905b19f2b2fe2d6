"""Finding the design to ship with few trials. It knows only grades and costs, and runs nothing."""
