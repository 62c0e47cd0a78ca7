"""Past a stated limit, `check` refuses or stops, under a cap on memory and on processor time."""

import json
import resource

import pytest

from support.bpmn import document, extended
from support.cli import ROOT, unstuck


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def checked(folder, *options, **bodies):
    for name, body in bodies.items():
        (folder / f"{name}.bpmn").write_text(document(body), encoding="utf-8")
    return unstuck("check", ".", "--seed", 1, *options, cwd=folder, preexec_fn=capped)


def mapping(source):
    line = f'<zeebe:input source="={source}" target="x"/>'
    return extended("task", f"<zeebe:ioMapping>{line}</zeebe:ioMapping>")


def iterated(count):
    kind = "multiInstanceLoopCharacteristics"
    loop = f"<{kind}><loopCardinality>{count}</loopCardinality></{kind}>"
    return f'<serviceTask id="a">{loop}</serviceTask>'


def test_a_file_past_a_limit_is_refused(tmp_path):
    scopes = "".join(f'<subProcess id="s{depth}">' for depth in range(52))
    refused = {
        "10 MB": f"<!--{'x' * 11_000_000}-->",
        "300,000 XML tags": "<a/>" * 300_001,
        "more than 50 sub-processes deep": f'{scopes}<task id="a"/>{"</subProcess>" * 52}',
        "256": "<a>" * 300 + "</a>" * 300,
        "longer than 50,000 characters": mapping("a+" * 25_000 + "a"),
        "100": mapping("[" * 200 + "a" + "]" * 200),
    }
    done = checked(tmp_path, **{f"f{at}": body for at, body in enumerate(refused.values())})
    assert (done.returncode, done.stdout) == (2, "")
    for cause, line in zip(refused, done.stderr.splitlines(), strict=True):
        assert cause in line


LOOP = """<startEvent id="s"/>
    <sequenceFlow sourceRef="s" targetRef="a"/><sequenceFlow sourceRef="a" targetRef="a"/>"""
DOUBLING = '<zeebe:ioMapping><zeebe:output source="=[x, x]" target="x"/></zeebe:ioMapping>'


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (iterated(1000), 0, "it reached --max-seconds"),
        (LOOP + '<task id="a"/>', 1, "goes round for ever"),
        (LOOP + extended("task", DOUBLING), 1, "goes round for ever"),
        (mapping("for i in 1..1500, j in 1..1500 return i"), 0, "not proved"),
    ],
    ids=["iterations", "loop", "doubling", "expression"],
)
def test_a_model_that_is_too_much_to_search_is_stopped(tmp_path, body, code, words):
    done = checked(tmp_path, "--max-seconds", 1, model=body)
    assert (done.returncode, done.stderr) == (code, "")
    assert words in " ".join(done.stdout.split())


def test_ten_thousand_items_are_checked_within_the_cap(tmp_path):
    (tmp_path / "v.json").write_text(json.dumps({"items": [{"id": n} for n in range(10_000)]}))
    model = ROOT / "examples/order.bpmn"
    options = "--variables", "v.json", "--max-seconds", 1
    done = unstuck("check", model, *options, cwd=tmp_path, preexec_fn=capped)
    assert (done.returncode, done.stderr) == (0, "")
    assert "the rest sampled" in done.stdout
