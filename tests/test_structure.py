"""The rules of the architecture page that import-linter cannot check."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter

import grimp
import pytest

from tests.support.cli import REPOSITORY
from webmine import counters, meta_keys

TREES = {
    path.relative_to(REPOSITORY).as_posix(): ast.parse(path.read_text("utf-8"))
    for folder in ("webmine", "spiders", "pipelines")
    for path in (REPOSITORY / folder).rglob("*.py")
}
PUBLIC_CLASSES = [
    (path, node)
    for path, tree in TREES.items()
    for node in tree.body
    if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
]


def files_with(is_found):
    return {path for path, tree in TREES.items() if any(map(is_found, ast.walk(tree)))}


def test_no_modules_import_each_other():
    graph = grimp.build_graph("webmine", exclude_type_checking_imports=True, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_every_public_class_says_what_it_is_for():
    assert [f"{path}: {n.name}" for path, n in PUBLIC_CLASSES if not ast.get_docstring(n)] == []


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for path, node in PUBLIC_CLASSES:
        homes[node.name].append(path)
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


@pytest.mark.parametrize("module", [counters, meta_keys], ids=lambda module: module.__name__)
def test_a_declared_name_is_spelled_in_one_module(module):
    values = [value for name, value in vars(module).items() if name.isupper()]
    spellings = {value for value in values if re.search("[_/]", value)}
    found = files_with(lambda node: isinstance(node, ast.Constant) and node.value in spellings)
    assert found == {module.__name__.replace(".", "/") + ".py"}


def test_one_package_uses_the_private_members_of_scrapys_objects():
    def is_private_member(node):
        if not isinstance(node, ast.Attribute) or not re.match("_[a-z]", node.attr):
            return False
        owner = ast.unparse(node.value)
        return re.search(r"\b(crawler|engine|downloader|scraper|cookies|process)\b", owner)

    folders = {path.rpartition("/")[0] for path in files_with(is_private_member)}
    assert folders == {"webmine/scrapy_internals"}


def test_components_do_not_probe_the_spider():
    def is_probe(node):
        return isinstance(node, ast.Call) and re.match(
            r"(get|has)attr\([\w.]*spider, ", ast.unparse(node)
        )

    assert files_with(is_probe) == {
        "webmine/run/spider_protocol.py",
        "webmine/frontier/stored_requests.py",  # finds a callback by name, as Scrapy's queues do
        "webmine/exporters/base.py",  # any spider may give an exporter just its `key` or `columns`
    }


def test_the_folder_of_middlewares_holds_them_all_and_nothing_else():
    paths = {path for path in TREES if re.fullmatch(r"webmine/middlewares/[a-z]\w+\.py", path)}
    homes = {path for path, node in PUBLIC_CLASSES if node.name.endswith("Middleware")}
    assert paths == homes


def test_the_architecture_page_names_every_package():
    page = (REPOSITORY / "docs/architecture.md").read_text("utf-8")
    packages = {path.split("/")[1] for path in TREES if re.match(r"webmine/\w+/", path)}
    assert {name for name in packages if f"`{name}/`" not in page} == set()
