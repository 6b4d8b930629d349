"""The main job: from a finite geometry to an embedding, a report and a checked certificate."""

import tempfile
from pathlib import Path

import embedlab as el


def show(C: el.ConceptClass, protocol: el.protocols.Protocol, size: int, folder: Path) -> None:
    print(f"\n{'=' * 80}\n{C}")
    print(f"free of {size}x{size} rectangles: {el.is_rectangle_free(C, size, size)}")
    print(f"a protocol of {protocol.bits} bits computes it: {protocol.computes(C)}")
    for name, E in (
        ("one coordinate for each transcript", protocol.to_embedding()),
        ("with shared coordinates", el.protocol_embedding(C)),
    ):
        print(f"{name}: {E.dimension} dimensions, exactly right: {E.realizes(C)}")

    report = el.analyze(C, time_limit=10, rng=0)
    print(f"\n{report}\n")
    report.save(folder / "certificate.json")
    print(el.verify(folder / "certificate.json", against=C))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        plane, spheres = el.projective_plane(7), el.spheres(5)
        show(plane, el.protocols.plane(plane), 2, Path(scratch))
        show(spheres, el.protocols.sphere(spheres), 3, Path(scratch))
