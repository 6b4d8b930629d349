"""``python -m embedlab`` is the command line."""

from .cli import run

if __name__ == "__main__":
    run()
