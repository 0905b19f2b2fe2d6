"""Other people's benchmarks as suites. An adapter uses only the public API, as yours would."""
