"""`python -m descentlab` is the `descentlab` command."""

from descentlab.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
