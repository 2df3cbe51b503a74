"""Outputs on FTP, S3 and Google Cloud Storage are as safe as a local file."""

import io
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
from scrapy import Spider
from scrapy.crawler import Crawler

from tests.support.outputs import each, ftp_server, gcs_server, mishap, s3_server, texts_in
from tests.support.shop import listing
from webmine.output.buckets import S3Object
from webmine.output.ftp_file import FtpFile
from webmine.output.storage import despite_conflicts


@pytest.fixture
def ftp(tmp_path):
    (tmp_path / "ftp").mkdir()
    with ftp_server(tmp_path / "ftp") as port:
        yield f"ftp://writer:s3cret@127.0.0.1:{port}"


@pytest.fixture(scope="module")
def buckets():
    with s3_server() as (client, s3_env), gcs_server() as (bucket, gcs_env):
        yield client, bucket, s3_env | gcs_env


class Servers:
    """One CSV file on each of the three."""

    def __init__(self, cli, ftp, buckets):
        self.s3, self.gcs, env = buckets
        cli.env |= env
        self.folder, self.key = cli.folder / "ftp/new", f"{cli.folder.name}.csv"
        self.uris = [f"{ftp}/new/out.csv", f"s3://data/{self.key}", f"gs://data/{self.key}"]

    def texts(self):
        contents = (
            (self.folder / "out.csv").read_bytes(),
            self.s3.get_object(Bucket="data", Key=self.key)["Body"].read(),
            self.gcs.blob(self.key).download_as_bytes(),
        )
        return [texts_in(content, "csv") for content in contents]


@pytest.fixture
def servers(cli, ftp, buckets):
    return Servers(cli, ftp, buckets)


def test_a_failure_and_kills_leave_a_servers_file_whole(site, cli, servers):
    site["/"] = "<li>old"
    assert cli.crawl(listing(site), *each("-O", servers.uris)).code == 0
    site["/"] = "<p>redesigned"
    failed = cli.crawl(listing(site), *each("-O", servers.uris), "-L", "INFO")
    assert (failed.code, servers.texts()) == (3, [["old"]] * 3)
    assert "s3cret" not in failed.err
    assert "Stored csv feed" not in failed.err

    site["/"] = "<li>new"
    ours = (listing(site), "-a", "run=r", *each("-o", servers.uris))
    killed = cli.crawl(*ours, *mishap(cli, "kill after ftplib:FTP.storbinary 1"))
    assert (killed.code, servers.texts()) == (-signal.SIGKILL, [["old"]] * 3)
    killed = cli.crawl(*ours, *mishap(cli, "kill before webmine.store.runs:end 1"))
    assert killed.code == -signal.SIGKILL
    done = cli.crawl(*ours, "-L", "INFO")
    assert (done.code, done.err.count("Stored csv feed"), "s3cret" in done.err) == (0, 3, False)
    assert servers.texts() == [["old", "new"]] * 3
    assert [path.name for path in servers.folder.iterdir()] == ["out.csv"]
    assert "Uploads" not in servers.s3.list_multipart_uploads(Bucket="data")


def test_a_server_that_fails_late_leaves_the_history_and_the_run_goes_on(site, cli, tmp_path):
    authority, folder = trustme.CA(), tmp_path / "ftp"
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "key.pem"
    )
    cli.env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
    folder.mkdir()

    def page(hit):
        (folder / "out.csv").mkdir()
        return "<li>new"

    site["/"] = page
    with ftp_server(folder, str(tmp_path / "key.pem")) as port:
        ours = (
            listing(site),
            "-a",
            "run=r",
            "-O",
            f"ftps://writer:s3cret@127.0.0.1:{port}/out.csv",
        )
        failed = cli.crawl(*ours)
        assert (failed.code, cli("runs").column("status")) == (3, ["interrupted"])
        assert f"ftps://127.0.0.1:{port}/out.csv: cannot be written: 550" in failed.err
        (folder / "out.csv").rmdir()
        assert cli.crawl(*ours).code == 0
    assert [texts_in(path.read_bytes(), "csv") for path in folder.iterdir()] == [["new"]]


@pytest.mark.parametrize("kind", ["ftp", "s3"])
def test_writers_that_race_lose_no_addition(kind, ftp, buckets, monkeypatch):
    for name, value in buckets[2].items():
        monkeypatch.setenv(name, value)
    crawler = Crawler(Spider)

    def new_destination():
        return FtpFile(crawler, f"{ftp}/x") if kind == "ftp" else S3Object(crawler, "s3://data/x")

    def add(destination, line):
        with destination.read() as present:
            destination.replace(io.BytesIO(present.read() + line), if_unchanged=True)

    def add_lines(writer):
        destination = new_destination()
        for number in range(4):
            despite_conflicts(lambda line=b"%d.%d\n" % (writer, number): add(destination, line))

    with ThreadPoolExecutor() as pool:
        list(pool.map(add_lines, range(3)))
    with new_destination().read() as content:
        assert sorted(content) == [b"%d.%d\n" % (w, n) for w in range(3) for n in range(4)]
