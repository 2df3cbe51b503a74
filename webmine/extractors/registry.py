"""Find an extractor by its name: in a setting, among the built-in ones, or in an entry point."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import TypeAlias

from webmine.errors import ConfigError, WebmineError, did_you_mean
from webmine.extractors.protocol import ExtractorFactory

ENTRY_POINT_GROUP = "webmine.extractors"

# Named as strings, so that an extractor's libraries load only when a config uses it.
BUILT_IN = {
    "article": "webmine.extractors.article:ArticleExtractor",
    "css": "webmine.extractors.css:CssExtractor",
    "feed": "webmine.extractors.feed:FeedExtractor",
    "fragment": "webmine.extractors.fragment:FragmentExtractor",
    "item": "webmine.learning.items.extractor:ItemExtractor",
    "json": "webmine.extractors.json:JsonExtractor",
    "list": "webmine.learning.lists.extractor:ListExtractor",
    "metadata": "webmine.extractors.metadata:MetadataExtractor",
    "table": "webmine.extractors.table:TableExtractor",
    "wrapper": "webmine.learning.roadrunner.extractor:WrapperExtractor",
}

ExtraExtractors: TypeAlias = Mapping[str, str | ExtractorFactory]


def find_extractor(name: str, extra: ExtraExtractors) -> ExtractorFactory:
    target = extra.get(name) or BUILT_IN.get(name.lower())
    if target is None:
        plug_ins = {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}
        if name not in plug_ins:
            known = sorted({*extra, *BUILT_IN, *plug_ins})
            cause = f'"{name}" is not one of: {", ".join(known)}.{did_you_mean(name, known)}'
            raise ConfigError(cause, ["extractor"])
        target = plug_ins[name]
    if not isinstance(target, str):
        return target
    try:
        factory: ExtractorFactory = resolve_name(target)
    except WebmineError:
        raise
    except Exception as error:  # a plug-in's module can fail in any way
        raise ConfigError(f"{target} cannot be loaded: {error}", ["extractor"]) from error
    return factory
