"""Set apart the fields that a step's extractor does not read: constants, templates, the page's."""

from collections.abc import Sequence

from webmine.config.fields import Field
from webmine.config.steps import Step
from webmine.errors import ConfigError
from webmine.extractors.css import FieldReader

_UNREAD = Field.model_construct(field="_unread", attr="id")


def without_other_fields(step: Step) -> tuple[Step, list[int]]:
    """Return the step for its extractor, and the index that each of its fields has in `step`."""
    _check_lookups(step, step.data, ())
    places = [place for place, field in enumerate(step.data) if _is_extracted(field, step)]
    if step.extractor == "css" and not places:  # it would refuse a step with no fields
        return step.model_copy(update={"data": step.data and [_UNREAD]}), places
    return step.model_copy(update={"data": [step.data[place] for place in places]}), places


def with_other_fields(offered: Sequence[Field] | None, step: Step) -> Sequence[Field]:
    """Return the fields that the extractor declares, if it does, with the step's others."""
    if not offered:
        return step.data
    others = {place: f for place, f in enumerate(step.data) if not _is_extracted(f, step)}
    names = {field.field for field in others.values()}
    fields = [field for field in offered if field.field not in names]
    for place, field in others.items():
        fields.insert(place, field)
    return fields


def page_readers(step: Step) -> list[FieldReader]:
    return [
        FieldReader(field, ("data", place))
        for place, field in enumerate(step.data)
        if field.from_page and not _is_extracted(field, step)
    ]


def _is_extracted(field: Field, step: Step) -> bool:
    return field.reads_record or (field.from_page and step.extractor.lower() == "json")


def _check_lookups(step: Step, fields: Sequence[Field], path: tuple[str | int, ...]) -> None:
    for index, field in enumerate(fields if step.extractor.lower() != "json" else ()):
        if field.lookup:
            raise ConfigError('needs "extractor": "json"', (*path, "data", index, "lookup"))
        _check_lookups(step, field.data, (*path, "data", index))
