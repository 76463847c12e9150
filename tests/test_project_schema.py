"""The JSON Schema that editors use."""

import json

import pytest
from jsonschema import Draft202012Validator

from aval_continuity.project.editor_schema import project_schema
from aval_continuity.project.expansion import expand
from tests.support import FIXTURE, ROOT, parse, ring_document

PUBLISHED = json.loads((ROOT / "docs/project.schema.json").read_text())


def test_the_published_schema_is_current():
    Draft202012Validator.check_schema(PUBLISHED)
    assert project_schema() == PUBLISHED
    assert "\\Z" not in json.dumps(PUBLISHED)


def test_a_project_may_name_it_but_the_copy_for_aval_does_not():
    document = {"$schema": "project.schema.json", **json.loads((FIXTURE / "motion.json").read_text())}
    expanded = json.loads(expand(parse(document)).content)
    assert all(map(Draft202012Validator(PUBLISHED).is_valid, (document, expanded)))
    assert "$schema" not in expanded


@pytest.mark.parametrize("fault", [{"cyclc": True}, {"id": "Walk"}, {"turn": {"mode": "fade"}}])
def test_it_catches_a_slip(fault):
    validator = Draft202012Validator(PUBLISHED)
    assert validator.is_valid(ring_document())
    assert not validator.is_valid(ring_document(**fault))
