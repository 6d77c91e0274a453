"""Runs WikiWho on histories, for `cargo xtask bench --only words`.

Standard input is a JSON list of histories, each a list of texts. The output has, for each, the
CPU seconds that WikiWho took, and the byte offset and the revision of each token of the last text.
"""

import json
import sys
import time

from WikiWho import wikiwho
from WikiWho.utils import iter_rev_tokens


def origins(page: wikiwho.Wikiwho, text: str) -> list[tuple[int, int]]:
    """WikiWho gives tokens in lower case, and no offsets."""
    lower, at, found = text.lower().encode(), 0, []
    for token in iter_rev_tokens(page.revisions[page.ordered_revisions[-1]]):
        start = lower.find(token.value.encode(), at)
        if start >= 0:
            found.append((start, token.origin_rev_id - 1))
            at = start + len(token.value.encode())
    return found


def run(texts: list[str]) -> tuple[float, list[tuple[int, int]]]:
    """A minor edit with a comment is never skipped as vandalism, so every revision is read."""
    revisions = [
        {"revid": number, "*": text, "timestamp": "", "comment": "edit", "minor": ""}
        for number, text in enumerate(texts, 1)
    ]
    page = wikiwho.Wikiwho("page")
    start = time.process_time()
    page.analyse_article(revisions)
    return time.process_time() - start, origins(page, texts[-1])


json.dump([run(texts) for texts in json.load(sys.stdin)], sys.stdout)
