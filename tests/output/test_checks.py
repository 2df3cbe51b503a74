"""An output that cannot work is refused before anything is fetched."""

import re
import sys

import pytest
from scrapy import Spider
from scrapy.crawler import Crawler

from tests.support.outputs import ftp_server, s3_server
from tests.support.servers import free_port
from tests.support.shop import listing
from webmine import components
from webmine.commands.main import main
from webmine.errors import InputError
from webmine.exporters.formats import EXPORTERS
from webmine.feed_uris import label_of
from webmine.output.checks import check_outputs

GZIP = ["scrapy.extensions.postprocessing.GzipPlugin"]


def refusal(feeds, **settings):
    ours = {"FEED_STORAGES": components.FEED_STORAGES, "FEED_EXPORTERS": EXPORTERS}
    crawler = Crawler(Spider, {"FEEDS": feeds, **ours, **settings})
    crawler.spider = Spider("any")
    with pytest.raises(InputError) as caught:
        check_outputs(crawler)
    return str(caught.value)


def test_a_refusal_is_exit_2_with_no_request_and_no_run(site, cli):
    result = cli.crawl(listing(site), "-O", "out-%(nmae)s.jsonl")
    assert (result.code, site.hits) == (2, [])
    assert 'Did you mean "name"?' in result.err
    assert not (cli.folder / ".webmine").exists()


@pytest.mark.parametrize(
    ("feeds", "cause"),
    [
        ({"s4://data/x.csv": {}}, 'no storage for "s4:"'),
        ({"s3://data": {"format": "csv"}}, "s3://BUCKET/NAME"),
        ({"x.cvs": {}}, '"cvs" is not an output format'),
        ({"x": {}}, "tells no format"),
        ({"x.csv": "csv"}, "must be an object"),
        ({"x.csv": {"batch_item_count": 5}}, "%(batch_id)d"),
        ({"x-%(name)d.csv": {}}, "number is required"),
        ({"x.csv": {"encoding": "utf-9"}}, "unknown encoding"),
        ({"x.csv": {"item_export_kwargs": {"delimiter": "::"}}}, "delimiter"),
        ({"x.csv": {"postprocessing": ["no.such.Plugin"]}}, "No module named"),
        ({"x.csv": {}, "./x.csv": {}}, "named twice"),
        ({".": {"format": "csv"}}, "is a folder"),
        ({"taken/%(name)s.csv": {}}, "a file stands where its folder should be"),
        ({"taken": {"format": "json"}}, 'does not end in "]"'),
        ({"taken": {"format": "parquet"}}, "not Parquet"),
        ({"taken": {"format": "xlsx"}}, "Replace it with -O"),
        ({"taken": {"format": "csv", "postprocessing": GZIP}}, "only JSON Lines"),
    ],
)
def test_a_feed_that_cannot_work_is_refused(feeds, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "taken").write_text("something else")
    assert cause in refusal(feeds)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["something else"]


@pytest.mark.parametrize(
    ("scheme", "library", "extra"), [("s3", "boto3", "s3"), ("gs", "google.cloud.storage", "gcs")]
)
def test_a_missing_library_is_named(scheme, library, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    assert f"needs the '{extra}' extra" in refusal({f"{scheme}://data/x.csv": {}})


def test_an_ftp_server_is_tried_out(tmp_path):
    (tmp_path / "folder.csv").mkdir()
    with ftp_server(tmp_path) as port:
        for uri, cause in {
            f"ftp://writer:wrong@127.0.0.1:{port}/x.csv": "530",
            f"ftp://reader:s3cret@127.0.0.1:{port}/x.csv": "550",
            f"ftp://writer:s3cret@127.0.0.1:{port}/folder.csv": "is a folder",
            f"ftp://writer:s3cret@127.0.0.1:{free_port()}/x.csv": "Connection refused",
        }.items():
            message = refusal({uri: {}})
            assert cause in message
            assert "s3cret" not in message
    assert [path.name for path in tmp_path.iterdir()] == ["folder.csv"]


def test_a_missing_bucket_is_refused(monkeypatch):
    with s3_server() as (_, env):
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        assert "NoSuchBucket" in refusal({"s3://none/x.csv": {}})


@pytest.mark.parametrize("command", ["auto URL", "extract site.json URL", "export site"])
@pytest.mark.parametrize(
    "output", ["s3://data/x.csv", "s4://data/x.csv", "site.json/x.csv", "a.csv"]
)
def test_other_commands_refuse_an_output_before_they_fetch(
    site, cli, command, output, monkeypatch, capfd
):
    monkeypatch.setitem(sys.modules, "boto3", None)
    monkeypatch.chdir(cli.folder)
    cli.write("site.json", listing(site))
    (cli.folder / "a.csv").mkdir()
    code = main([*command.replace("URL", site.url()).split(), "-O", output])
    assert (code, site.hits) == (2, [])
    assert re.search("cannot be written|only a crawl|'s3' extra", capfd.readouterr().err)
    assert sorted(path.name for path in cli.folder.iterdir()) == ["a.csv", "site.json"]


@pytest.mark.parametrize(
    ("uri", "label"),
    [
        ("s3://data/prices@2024.csv", "s3://data/prices@2024.csv"),
        ("s3://KEY:se/cr+et@data/x.csv", "s3://data/x.csv"),
        ("ftp://ann:p@ss@files.example:21/a@b.csv", "ftp://files.example:21/a@b.csv"),
    ],
)
def test_a_label_lacks_the_login_and_nothing_else(uri, label):
    assert label_of(uri) == label
