"""What each command does. Each imports only what it needs, so that it starts quickly."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

from ..core import display
from ..core.bounds import Bounds
from ..core.certificate import save
from ..core.concept_class import ConceptClass
from ..core.embedding import Embedding
from ..core.errors import CertificateError, InputError, TooLargeError
from ..core.files import require_writable
from ..core.report import plain_data, rectangle_section
from .parser import POINT_OPTIONS, Exit
from .sources import announce, open_source


def _print(options: argparse.Namespace, text: object, data: Any) -> None:
    print(json.dumps(data, indent=2) if options.json else text)


def _limit(options: argparse.Namespace) -> dict[str, Any]:
    """The time limit as a keyword, or nothing, which leaves the function's own default."""
    return {} if options.time_limit is None else {"time_limit": options.time_limit}


def _open(options: argparse.Namespace, output: str | None) -> ConceptClass:
    """The source, once it is known that the result of a long search can be kept."""
    if output is not None:
        require_writable(output)
        source, target = Path(options.source), Path(output)
        if source.is_file() and target.exists() and source.samefile(target):
            raise InputError(f"{output} is the input, which would be lost: write to another file")
    return open_source(options.source, options)


def analyze(options: argparse.Namespace) -> int:
    from ..report import analyze

    C = _open(options, options.certificate)
    sizes: dict[str, Any] = {} if options.rectangles is None else {"rectangles": options.rectangles}
    report = analyze(C, rng=options.seed, n_jobs=options.jobs, **sizes, **_limit(options))
    _print(options, report, report.to_dict())
    if options.certificate is not None:
        report.save(options.certificate)
    return Exit.INTERRUPTED if report.status == "interrupted" else Exit.YES


def rectangle(options: argparse.Namespace) -> int:
    from ..analyzers.rectangles import rectangle_claim

    C = _open(options, options.certificate)
    claim = rectangle_claim(C, options.s, options.t, n_jobs=options.jobs, **_limit(options))
    found = rectangle_section(C, (options.s, options.t), claim)
    text = "free"
    if not found.free:
        text = f"rows: {', '.join(found.row_labels)}\ncolumns: {', '.join(found.column_labels)}"
    _print(options, text, plain_data(found))
    if options.certificate is not None:
        save(options.certificate, (claim,), C)
    return Exit.YES if found.free else Exit.NO


def embed(options: argparse.Namespace) -> int:
    if options.affine and options.method not in ("smallest", "margin"):
        raise InputError("--affine goes with --method smallest or --method margin")
    C = _open(options, options.output)
    found = _embedding(C, options)
    E = found.witness if isinstance(found, Bounds) else found
    if E is None:
        raise TooLargeError(f"the embedding is too large to write down: {found._table()[0]}")
    if Path(options.output).suffix.lower() in (".csv", ".npz"):
        from ..io.embeddings import write_embedding

        write_embedding(E, C, options.output)
    else:
        E.save(options.output, against=C)
    text = f"{display.counted(E.dimension, 'dimension')}, margin {E.margin:.6g}"
    data = {"method": options.method, "dimension": E.dimension, "margin": E.margin}
    if isinstance(found, Bounds):
        text, data = f"{text}\n{found}", data | {"optimum": plain_data(found)}
    _print(options, text, data)
    stopped = isinstance(found, Bounds) and found.status == "interrupted"
    return Exit.INTERRUPTED if stopped else Exit.YES


def _embedding(C: ConceptClass, options: argparse.Namespace) -> Embedding | Bounds:
    from .. import (
        optimal_margin,
        protocol_embedding,
        sign_change_embedding,
        sign_rank,
        trivial_embedding,
    )

    match options.method:
        case "smallest":
            return sign_rank(
                C, affine=options.affine, rng=options.seed, n_jobs=options.jobs, **_limit(options)
            )
        case "margin":
            return optimal_margin(C, affine=options.affine, **_limit(options))
        case "sign-changes":
            return sign_change_embedding(C)
        case "protocol":
            return protocol_embedding(C)
    return trivial_embedding(C)


def verify(options: argparse.Namespace) -> int:
    from ..io.certificates import verify

    against = None if options.against is None else open_source(options.against, options)
    try:
        proved = verify(options.file, against=against, **_limit(options))
    except CertificateError as error:
        if options.json and not isinstance(error, InputError):
            _print(options, "", {"verified": False, "reason": str(error)})
        raise
    lists = {"claims": plain_data(proved.claims), "unchecked": plain_data(proved.unchecked)}
    _print(options, proved, {"verified": True} | lists)
    return Exit.YES


def samples(options: argparse.Namespace) -> int:
    from ..io.points import read_points_with_format
    from ..samples.summary import summarize

    given = {name: getattr(options, name) for name in POINT_OPTIONS}
    points, labels, how = read_points_with_format(options.data, **given)
    size = "{:,} points in {:,} dimensions, ".format(*points.shape)
    positive = "no labels" if labels is None else f"{int((labels > 0).sum()):,} labelled +1"
    announce(options.data, how, size + positive)
    summary = summarize(points, labels, options.margin, rng=options.seed, **_limit(options))
    _print(options, summary, summary.to_dict())
    return Exit.YES
