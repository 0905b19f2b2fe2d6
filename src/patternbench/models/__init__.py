"""Model calls: their wire formats, the endpoint, cassettes, prices and the budget."""
