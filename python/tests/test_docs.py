import os
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def test_the_python_blocks_of_the_manual_run_in_order():
    os.symlink(DOCS, "docs")
    blocks = [rest.split("```")[0] for rest in (DOCS / "python.md").read_text().split("```python\n")[1:]]
    assert len(blocks) >= 3
    exec("\n".join(blocks), {})
