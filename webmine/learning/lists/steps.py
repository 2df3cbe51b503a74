"""Write the step of a config that reads a mined list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from webmine.errors import PageError
from webmine.extractors.field_report import FieldReport
from webmine.learning.examples import shortened
from webmine.learning.kinds import STANDARD_COLUMNS
from webmine.learning.lists.asked_fields import standard_field
from webmine.learning.lists.columns import ListColumn
from webmine.learning.lists.fields import WrittenFields, write_fields
from webmine.learning.lists.headings import find_headings, with_heading_field
from webmine.learning.lists.mining import DataList
from webmine.learning.lists.table import ListTable
from webmine.learning.lists.wrapping import WRAPPER, wrapped_page
from webmine.learning.page_index import RUN, PageIndex, Subtree
from webmine.learning.selectors import record_selector
from webmine.page.css import compile_css
from webmine.page.page import Page
from webmine.values.columns import Column

# Share of the records that an unreachable column must fill to be worth the `list` extractor.
WORTH_WRAPPING = 0.5

SAMPLE_LENGTH = 60

# Given a list, and its index if that is a new one, returns the list as sampled and the columns
# that the user's example names.
ExampleColumns = Callable[[DataList, PageIndex | None], tuple[DataList, list[ListColumn]]]


@dataclass
class ListStep:
    """A config step written for a list, and its field that links to each record's own page."""

    step: dict[str, Any]
    link: str | None
    report: FieldReport = field(default_factory=FieldReport)
    # Whether the records have such a link, even if it was not asked for.
    has_links: bool = False


def best_segmentation(
    found: DataList, keep: Callable[[DataList], Subtree] | None = None
) -> DataList:
    """Return the list without its non-records, divided in the way that a selector describes best.

    Records that no plain selector matches are seldom the ones that the page's author meant.
    `keep` gives a record that must not be dropped.
    """
    tried: list[tuple[int, DataList]] = []
    for candidate in [found, *found.alternatives]:
        candidate = candidate.pruned(keep(candidate) if keep else None)
        candidate.selector = list_selector(candidate)
        wanted = [
            (page, {r.head.node.mem_id for r in records}) for page, records in candidate.parts
        ]
        flaws = 2 if _errors(candidate.selector, wanted) else 0
        if ":nth-" in candidate.selector:
            flaws += 1
        if not flaws and not tried:
            return candidate
        # A plainer selector is not worth losing records for; a right one is.
        if tried and len(candidate.records) < len(tried[0][1].records):
            flaws += 1
        tried.append((flaws, candidate))
    return min(tried, key=lambda entry: entry[0])[1]


def write_step(
    found: DataList,
    example_columns: ExampleColumns = lambda found, _: (found, []),
    wanted: Sequence[str] | None = None,
) -> ListStep:
    """Return a CSS step, or one for the `list` extractor where CSS cannot reach a column.

    With `wanted`, the step has just those fields, after any that the example names.
    """
    step: dict[str, Any] = {}
    headings = None
    if found.records[0].parent is not None:
        step["selector"] = found.selector or list_selector(found)
        headings = find_headings(*found.parts[0])
    table = ListTable(*example_columns(found, None), wanted)
    written = write_fields_of(table.found, table.columns)
    needed = WORTH_WRAPPING * len(found.sample)
    # Text that stands loose between a run's elements can be judged only inside a wrapper.
    loose = [column for column in found.plain_columns if column.trees[0].tag == RUN]
    lost = [*written.unreached, *loose]
    if found.spans_siblings and any(c.name or c.filled >= needed for c in lost):
        table = ListTable(*example_columns(*wrapped(found)), wanted)
        written, headings = write_fields_of(table.found, table.columns), None
        step = {"extractor": "list", **step}
    fields, report = written.fields, FieldReport(written.confidence)
    if headings:
        fields = with_heading_field(fields, headings, wanted, found.page)
    if wanted is not None and fields:
        by_name = {keys["field"]: keys for keys in fields}
        report.missing = [name for name in wanted if name not in by_name]
        fields = [keys for keys in fields if keys["field"] not in wanted]
        fields += [by_name.get(name) or null_field(name) for name in wanted]
    given = [column.shown for column in written.columns.values()]
    for name, column in table.by_own_name.items():
        if column.shown not in given and name not in written.columns:
            report.left_out[name] = shortened(column.texts[0], SAMPLE_LENGTH)
    links = (name for name, column in written.columns.items() if table.is_main_link(column))
    return ListStep(step | {"data": fields}, next(links, None), report, "url" in table.by_own_name)


def null_field(name: str) -> dict[str, Any]:
    """A standard column keeps its type, so that it agrees with other sites' in one table."""
    keys: dict[str, Any] = {"field": name, "value": None}
    column = STANDARD_COLUMNS.get(standard_field(name) or name, Column(name))
    keys |= {"type": column.type} if column.type != "text" else {}
    return keys | ({"many": True} if column.many else {})


def wrapped(found: DataList) -> tuple[DataList, PageIndex]:
    """Return a copy of the list in which each record has an element of its own."""
    page = wrapped_page(found.page, found.records)
    page_index = PageIndex(page.root)
    wrappers = {node.mem_id for node in page.root.css(WRAPPER)}
    records = [tree for tree in page_index.trees if tree.node.mem_id in wrappers]
    return DataList([(page, records)]), page_index


def write_fields_of(found: DataList, columns: Sequence[ListColumn] | None = None) -> WrittenFields:
    columns = found.columns if columns is None else columns
    page_of = {record: page for page, records in found.parts for record in records}
    return write_fields(columns, found.sample, [page_of[record] for record in found.sample])


def list_selector(found: DataList) -> str:
    """Return the selector that fits the records of all the list's pages best."""
    wanted = [(page, [record.head.node for record in records]) for page, records in found.parts]
    ids = [(page, {node.mem_id for node in nodes}) for page, nodes in wanted]
    errors: dict[str, int] = {}
    for page, nodes in wanted:
        if css := record_selector(page.root, nodes, exact=True):
            errors[css] = _errors(css, ids) if len(wanted) > 1 else 0
            if not errors[css]:
                return css
    if not errors:
        raise PageError(f"{found.page.url}: no selector matches the records of its list")
    # A class that only some pages' records share must not stand in the way of the others.
    union = ", ".join(errors)
    return min([*errors, union], key=lambda css: errors.get(css) or _errors(css, ids))


def _errors(css: str, wanted: list[tuple[Page, set[int]]]) -> int:
    selector = compile_css(css)
    return sum(len({n.mem_id for n in selector.select(page.root)} ^ ids) for page, ids in wanted)
