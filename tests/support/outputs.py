"""Read outputs back, and run the servers that take them: FTP, S3 and Google Cloud Storage."""

import csv
import io
import json
import logging
import re
import shutil
import threading
from contextlib import contextmanager
from xml.etree import ElementTree

from pyarrow import parquet

from tests.support import mishaps
from tests.support.servers import free_port

APPENDABLE = ("jsonl", "csv", "tsv", "json", "xml", "parquet", "atom")


def texts_in(content, format):
    """Return the field `text` of each record. It raises if the file is broken."""
    if format == "parquet":
        return parquet.read_table(io.BytesIO(content))["text"].to_pylist()
    if format == "xml":
        return [item.findtext("text") for item in ElementTree.fromstring(content)]
    if format == "atom":
        entries = ElementTree.fromstring(content).findall("{*}entry")
        return [entry.findtext("{*}title") for entry in entries]
    text = content.decode("utf-8-sig")
    if format in ("csv", "tsv"):
        rows = csv.DictReader(io.StringIO(text), delimiter="," if format == "csv" else "\t")
        return [row["text"] for row in rows]
    records = json.loads(text) if format == "json" else map(json.loads, text.splitlines())
    return [record["text"] for record in records]


def texts_of(path):
    return texts_in(path.read_bytes(), path.suffix[1:])


def leftovers(folder):
    return [path.name for path in folder.iterdir() if re.search(r"\.(part|lock)$", path.name)]


def each(flag, names):
    return [word for name in names for word in (flag, name)]


def mishap(cli, text):
    """Return the words that add a `mishaps.Mishap` to a crawl."""
    shutil.copy(mishaps.__file__, cli.folder)
    return ["-s", 'EXTENSIONS={"mishaps.Mishap": -100}', "-s", f"MISHAP={text}"]


@contextmanager
def ftp_server(folder, tls_file=None):
    """Give the port. `writer` may do anything, and `reader` may only read."""
    from pyftpdlib.authorizers import DummyAuthorizer
    from pyftpdlib.handlers import FTPHandler, TLS_FTPHandler
    from pyftpdlib.ioloop import IOLoop
    from pyftpdlib.servers import FTPServer

    logging.getLogger("pyftpdlib").addHandler(logging.NullHandler())
    users = DummyAuthorizer()
    users.add_user("writer", "s3cret", str(folder), perm="elradfmw")
    users.add_user("reader", "s3cret", str(folder))
    options = {"authorizer": users, "auth_failed_timeout": 0, "certfile": tls_file}
    handler = type("Handler", (TLS_FTPHandler if tls_file else FTPHandler,), options)
    server, stop = FTPServer(("127.0.0.1", 0), handler, IOLoop()), threading.Event()

    def serve():
        while not stop.is_set():
            server.ioloop.loop(0.02, blocking=False)
        server.close_all()

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield server.address[1]
    finally:
        stop.set()
        thread.join()


@contextmanager
def s3_server():
    """Give a client of a server that has the bucket `data`, and the environment for a crawl."""
    import boto3
    from moto.server import DomainDispatcherApplication, create_backend_app
    from werkzeug.serving import make_server

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    # One request at a time, since moto checks a condition and writes in two steps.
    server = make_server("127.0.0.1", 0, DomainDispatcherApplication(create_backend_app))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
    client = boto3.client("s3", "us-east-1", endpoint_url=url, **keys)
    client.create_bucket(Bucket="data")
    env = {name.upper(): value for name, value in keys.items()}
    try:
        yield client, env | {"AWS_ENDPOINT_URL": url, "AWS_DEFAULT_REGION": "us-east-1"}
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def gcs_server():
    """Give the bucket `data` of an emulator, and the environment for a crawl."""
    from gcp_storage_emulator.server import create_server
    from google.auth.credentials import AnonymousCredentials
    from google.cloud.storage import Client

    port = free_port()
    server = create_server("127.0.0.1", port, in_memory=True, default_bucket="data")
    server.start()
    url = f"http://127.0.0.1:{port}"
    client = Client("test", AnonymousCredentials(), client_options={"api_endpoint": url})
    try:
        yield client.bucket("data"), {"STORAGE_EMULATOR_HOST": url}
    finally:
        server.stop()
