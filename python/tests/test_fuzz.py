import json
import os
import sys
import traceback
from pathlib import Path

import pytest

import loopcheck

SMALL = {"cases": 40, "seed": 1, "profile": "arith", "backend": "interp"}


def add_instead(text):
    return text.replace("arith.subi", "arith.addi")


def fails_on_xor(text):
    if "arith.xori" in text:
        raise NotImplementedError
    return text


def test_a_wrong_transform_is_found_and_reduced_and_no_folder_is_left():
    summary = loopcheck.fuzz(transform=add_instead, **SMALL)
    finding = min(summary.findings, key=lambda it: it.ops)
    assert (summary.ok, summary.cases, finding.pass_, finding.file) == (False, 40, "add_instead", None)
    assert finding.ops < 10 and "arith.subi" in finding.source and "arith.subi" not in finding.target
    assert [it.verdict for it in loopcheck.check(finding.text, transform=add_instead)] == [finding.verdict]
    assert finding.text in str(summary)
    assert os.listdir() == []


def test_the_summary_has_the_fields_of_the_json_and_findings_can_be_known():
    summary = loopcheck.fuzz(transform=add_instead, out="first", **SMALL)
    stored = json.loads(Path("first/campaign.json").read_text())
    assert vars(summary) == {**stored, "ok": False, "findings": summary.findings, "groups": summary.groups}
    assert len(summary.findings) == stored["findings"] > 0
    assert stored["groups"][0].items() <= vars(summary.groups[0]).items()
    for it in [summary, summary.findings[0]]:
        assert type(it).__annotations__.keys() <= vars(it).keys()
    assert Path("first", summary.findings[0].file).read_text() == summary.findings[0].text

    again = loopcheck.fuzz(transform=add_instead, known=Path("first"), jobs=1, **SMALL)
    assert (again.findings, again.known) == ([], summary.failures)
    [result] = loopcheck.check(summary.findings[0].source, transform=add_instead, known="first")
    assert (result.verdict, result.known, result.ok) == (summary.findings[0].verdict, True, True)


def test_a_finding_is_confirmed_although_the_transform_cannot_print():
    def without_printing(text):
        if "vector.print" in text:
            raise NotImplementedError
        return add_instead(text)

    groups = loopcheck.fuzz(transform=without_printing, rejects=NotImplementedError, **SMALL).groups
    assert {(it.status, "@main" in it.text) for it in groups} == {("new", False)}


def test_a_campaign_is_resumed_only_with_its_transform():
    loopcheck.fuzz(transform=add_instead, out="out", **SMALL)
    with pytest.raises(loopcheck.Error, match="python:add_instead"):
        loopcheck.fuzz(resume="out")
    with pytest.raises(loopcheck.Error, match="other passes"):
        loopcheck.fuzz(transform=str, resume="out", **SMALL)
    assert loopcheck.fuzz(transform=add_instead, out="out", resume=True, **SMALL | {"cases": 50}).cases == 50


def test_a_right_pass_is_ok_and_one_that_changes_nothing_is_not():
    summary = loopcheck.fuzz(passes="lower-affine", cases=20, seed=1, backend="interp")
    assert (summary.ok, summary.findings) == (True, [])
    with pytest.warns(loopcheck.LoopcheckWarning, match="nothing was tested"):
        summary = loopcheck.fuzz(transform=str, **SMALL | {"cases": 300}, generic=True)
    assert (summary.ok, summary.verdicts) == (False, {"unchanged": 300})


def test_an_exception_ends_the_campaign_and_comes_with_its_program():
    with pytest.raises(NotImplementedError) as raised:
        loopcheck.fuzz(transform=fails_on_xor, **SMALL | {"cases": 10**9})
    assert raised.traceback[-1].name == "fails_on_xor"
    if sys.version_info >= (3, 11):
        assert "arith.xori" in raised.value.__notes__[0]


@pytest.mark.filterwarnings("ignore::loopcheck.LoopcheckWarning")
def test_an_exception_of_a_named_class_is_reduced_or_counted():
    [finding] = loopcheck.fuzz(transform=fails_on_xor, crashes=Exception, **SMALL).findings
    assert (finding.verdict, finding.target) == ("crash", None)
    assert finding.ops < 10 and "arith.xori" in finding.source
    assert traceback.extract_tb(finding.exception.__traceback__)[-1].name == "fails_on_xor"

    summary = loopcheck.fuzz(transform=fails_on_xor, rejects=NotImplementedError, **SMALL)
    assert (summary.findings, summary.verdicts["rejected"]) == ([], finding.cases)
