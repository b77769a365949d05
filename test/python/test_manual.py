import re

from support import ROOT


def test_the_code_on_the_python_page_runs(admin, key, monkeypatch, capsys):
    monkeypatch.setenv("AFS_URL", admin.url)
    monkeypatch.setenv("AFS_KEY", key)
    for code in re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.MULTILINE | re.DOTALL):
        exec(code, {})
    printed = capsys.readouterr().out
    for text in [
        "'line': 'TODO: book the hall'",
        "What is left to do?",
        "['hello.txt']",
        "The build is green.",
        "[['North', 1299.75]] 1",
        "+Ten percent off.",
    ]:
        assert text in printed
