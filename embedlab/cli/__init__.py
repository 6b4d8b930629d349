"""The command line. Standard output holds only the result; the exit code says how it ended."""

from __future__ import annotations

import io
import os
import sys
import traceback
import warnings
from collections.abc import Sequence

from ..core.display import plain
from ..core.errors import CertificateError, InputError, Undecided
from .parser import Exit, as_flags, build_parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = build_parser().parse_args(argv)
        from . import commands

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _complain(f"warning: {message}")
            code: int = getattr(commands, options.command)(options)
        sys.stdout.flush()
    except InputError as error:
        _complain(error)
        return Exit.BAD_INPUT
    except CertificateError as error:
        _complain(error)
        return Exit.NO
    except Undecided as error:
        _complain(error)
        return Exit.UNDECIDED
    except KeyboardInterrupt:
        _complain("interrupted")
        return Exit.INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.BROKEN_PIPE
    except Exception:
        traceback.print_exc()
        _complain("internal error: please report it, with the lines above")
        return Exit.INTERNAL_ERROR
    return code


def _complain(message: object) -> None:
    print(f"embedlab: {as_flags(plain(message))}", file=sys.stderr)
