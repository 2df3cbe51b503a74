"""Tell the user what a drafted step reads, and what else its page has."""

from typing import Any

from webmine.commands.config_draft import ConfigDraft, StepDraft
from webmine.commands.display import note, print_table
from webmine.commands.field_options import report_fields
from webmine.wording import plural

LISTS_SHOWN = 5


def report_source(config: ConfigDraft, draft: StepDraft) -> None:
    """Say which list or which items the step reads."""
    suggestion, step = draft.suggestion, draft.step
    place = f"{draft.pages[0].url}: " if len(config.steps) > 1 else ""
    if step.get("extractor") == "item" and "discover" not in step:
        pages, kind = plural(len(draft.pages), "page"), step["options"]["kind"]
        note(f"{place}Found one {kind} on {pages}. --list 1 takes a list on the page instead.")
    if suggestion is None:
        return
    count = len(suggestion.rules.extract(draft.pages[0], typed=False))
    paging = ", and a next page" if "paginate" in step else ""
    where = step.get("selector", "all of its JSON")
    where = f"in its JSON: {where}" if suggestion.json and "options" in step else where
    note(f"{place}Found {plural(count, 'record')} ({where}){paging}.")
    if len(suggestion.all_lists) > 1 and len(config.steps) == 1:
        chosen = suggestion.number
        rows = [
            (f"{number} <-" if number == chosen else number, len(found.records), found.preview)
            for number, found in enumerate(suggestion.all_lists, 1)
            if number <= LISTS_SHOWN or number == chosen
        ]
        print_table(("list", "records", "first record"), rows, to_stderr=True)
        note(f"--list N takes another of the page's {len(suggestion.all_lists)} lists.")


def field_rows(config: ConfigDraft, draft: StepDraft) -> list[dict[str, Any]]:
    """Describe each field by what it reads from the pages at hand."""
    from webmine.traversal.step_pages import read_safely

    first = next(
        r for r, d in zip(config.rules.first_steps, config.steps, strict=True) if d is draft
    )
    rows = {}
    for step, pages in zip(first.walk(), (draft.pages, draft.detail_pages), strict=False):
        records = [r for page in pages for r in read_safely(step, page, typed=False).records]
        for declared in step.fields:
            name = declared.field
            values = [record[name] for record in records if record[name] not in (None, "", [])]
            kind = "records" if declared.data else declared.column.type
            confidence = draft.report.confidence.get(name)
            rows[name] = {
                "field": name,
                "type": f"list of {kind}" if declared.many else kind,
                "found": f"{len(values)}/{len(records)}",
                "confidence": None if confidence is None else round(confidence, 2),
                "sample": values[0] if values else None,
            }
    return list(rows.values())


def report_gaps(draft: StepDraft) -> None:
    """Say what the step lacks, and how to get it."""
    from webmine.commands.credentials_given import warn_of_credentials

    report_fields(draft.report, takes_examples="discover" not in draft.step)
    warn_of_credentials(draft.step)
    suggestion = draft.suggestion
    for warning in suggestion.warnings if suggestion else ():
        note(f"warning: {warning}")
    if draft.report.missing and suggestion and suggestion.has_links and not draft.detail_pages:
        note("--details looks for the missing fields on the pages that the records link to.")
