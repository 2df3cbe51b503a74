import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmine.values.filenames import checksum, safe_file_name


@pytest.mark.parametrize(
    ("path", "content_type", "name"),
    [
        ("/a/Annual%20Report.PDF", None, "Annual-Report-#.pdf"),
        ("/get.php?id=3", "application/pdf", "get-#.pdf"),
        ("/photo.jpeg", "image/jpeg", "photo-#.jpeg"),
        ("/slides.pptx", "application/octet-stream", "slides-#.pptx"),
        ("/data.tar.gz", "application/gzip", "data-#.tar.gz"),
        ("/data.tgz", "application/gzip", "data-#.tgz"),
        ("/data.tar.gz", "application/x-tar", "data-#.tar"),
        ("/get.php", "application/gzip", "get-#.gz"),
        ("/song.oga", "audio/ogg", "song-#.oga"),
        ("/get", "audio/x-wav", "get-#.wav"),
        ("/abs/2101.00001", "text/html; charset=utf-8", "2101-00001-#.html"),
        ("", "text/html", "index-#.html"),
        ("/..%2F..%2Fetc%2Fpasswd", None, "etc-passwd-#"),
        ("/%E8%AB%96%E6%96%87.pdf", None, "論文-#.pdf"),
        ("/setup.exe", None, "setup-#.exe.download"),
    ],
)
def test_a_name_is_readable_and_ends_as_its_type(path, content_type, name):
    made = safe_file_name("https://a.example" + path, content_type)
    assert re.sub("[0-9a-f]{12}", "#", made) == name


def test_urls_that_differ_only_in_case_or_query_get_different_names():
    paths = ("a.pdf", "A.pdf", "a.pdf?v=2", "b/a.pdf")
    assert len({safe_file_name(f"https://a.example/{path}").lower() for path in paths}) == 4


@given(st.text(), st.none() | st.text())
def test_any_url_gives_one_short_plain_name(path, content_type):
    name = safe_file_name("https://a.example/" + path * 20, content_type)
    assert re.fullmatch(r"\w[\w.-]*", name)
    assert len(name.encode()) < 128


def test_the_checksum_is_sha256():
    assert checksum(b"abc").startswith("ba7816bf8f01cfea")
