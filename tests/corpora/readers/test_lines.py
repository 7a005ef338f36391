import gzip
import io
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nmt.base.errors import NmtError
from nmt.base.lines import MAX_LINE_LENGTH, read_lines


class Trickle(io.BytesIO):
    def read1(self, size=-1):
        return super().read1(1)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    lines=st.lists(st.text("aé한😀 \t\r\u2028\x85\x0c").map(lambda text: text + "."), max_size=5),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    stream=st.sampled_from([io.BytesIO, Trickle]),
)
def test_lines_come_back_wherever_the_blocks_end(lines, ending, encoding, stream):
    data = "".join(line + ending for line in lines).encode(encoding)
    assert list(read_lines(stream(data), encoding.removesuffix("-sig"))) == lines


def test_blank_lines_and_an_unended_last_line_count():
    assert list(read_lines(io.BytesIO(b"\n\na\n\nb"))) == ["", "", "a", "", "b"]


def test_a_line_is_yielded_while_the_pipe_is_still_open():
    out, into = os.pipe()
    os.set_blocking(out, False)  # so that a reader which waits for more fails, and does not hang
    with os.fdopen(out, "rb") as reader, os.fdopen(into, "wb", buffering=0) as writer:
        lines = read_lines(reader)
        for word in ("one", "two"):
            writer.write(f"{word}\n".encode())
            assert next(lines) == word


def test_bad_bytes_name_their_line_and_the_flag():
    data = b"fine\n" * 30_000 + "café\n".encode("cp1252")
    with pytest.raises(NmtError, match=r"standard input, line 30001: .*--encoding"):
        list(read_lines(io.BytesIO(data)))
    assert list(read_lines(io.BytesIO(data), "cp1252"))[-1] == "café"


def test_utf16_without_a_mark_is_not_taken_for_utf8():
    data = "A dog runs.\n".encode("utf-16-le")
    with pytest.raises(NmtError, match=r"line 1: .*--encoding=-=utf-16-le"):
        list(read_lines(io.BytesIO(data)))
    assert list(read_lines(io.BytesIO(data), "-=utf-16-le")) == ["A dog runs."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("named", [None, "cp1252"])
def test_a_byte_order_mark_declares_the_encoding(encoding, named):
    assert list(read_lines(Trickle("\ufeffcafé\n".encode(encoding)), named)) == ["café"]


@pytest.mark.parametrize("data", [b"a\rb", b"a\rb\r", b"a\rb\r\n", b"a\r" * MAX_LINE_LENGTH], ids=range(4))
def test_carriage_returns_alone_are_named(tmp_path, data):
    (tmp_path / "c.en").write_bytes(data)
    with pytest.raises(NmtError, match=r"c\.en, line 1: .*carriage returns"):
        list(read_lines(tmp_path / "c.en"))


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_unknown_encoding(encoding):
    with pytest.raises(NmtError, match="not a text encoding"):
        list(read_lines(io.BytesIO(b"a"), encoding))


def test_an_overlong_line_is_refused_without_reading_all_of_it():
    assert len(next(read_lines(io.BytesIO(b"a" * MAX_LINE_LENGTH)))) == MAX_LINE_LENGTH
    stream = io.BytesIO(b"short\n" + b"a" * 5 * MAX_LINE_LENGTH)
    with pytest.raises(NmtError, match="line 2: longer than"):
        list(read_lines(stream))
    assert stream.tell() < 2 * MAX_LINE_LENGTH


@pytest.mark.parametrize("data", [b"plain", gzip.compress(b"a\n" * 100)[:-9]], ids=["plain", "cut"])
def test_damaged_gzip(tmp_path, data):
    (tmp_path / "a.gz").write_bytes(data)
    with pytest.raises(NmtError, match=r"a\.gz is not a whole gzip"):
        list(read_lines(tmp_path / "a.gz"))
