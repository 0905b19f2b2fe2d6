"""`python bench.py ...` in a checkout is `patternbench ...`."""

from patternbench.cli import main

if __name__ == "__main__":
    main()
