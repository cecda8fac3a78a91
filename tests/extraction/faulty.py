"""An extractor that does what its file's name says."""

import os
import time

NEEDS = ("kind",)


def extract(paper):
    if paper.path.stem == "hang":
        paper.path.with_suffix(".pid").write_text(str(os.getpid()))
        time.sleep(60)
    if paper.path.stem == "crash":
        os._exit(1)
    if paper.path.stem == "greedy":
        bytearray(1024**3)
    if paper.path.stem == "odd":
        return {"sections": {1, 2}}
    if paper.path.stem == "raise":
        raise ValueError("no good")
    return {"sections": [], "seen_kind": paper.fields["kind"]}
