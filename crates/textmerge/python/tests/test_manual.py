import doctest
import re
from pathlib import Path

import pytest
import textmerge

HERE = Path(__file__).parent
PAGES = [
    HERE.parents[3] / "docs/python.md",
    HERE.parents[3] / "README.md",
    HERE.parent / "README.md",
]
EXAMPLES = [
    pytest.param(code, id=f"{page.parent.name}/{page.name}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_of_the_manual_runs(code, git):
    exec(code, {})


def test_the_examples_of_the_docstrings_hold():
    modules = [textmerge._annotations, textmerge._history, textmerge._merge, textmerge._spans]
    results = [doctest.testmod(module) for module in modules]
    assert all(result.attempted and not result.failed for result in results)
