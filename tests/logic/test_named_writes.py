"""What an OpenAPI file and the app's scripts say about its writes."""

import json

import pytest
import yaml

from abe.explore.named_writes import writes_in_script
from abe.model.errors import UsageError
from abe.model.openapi import MOST_BYTES, ListedWrite, writes_in

DOCUMENT = {
    "openapi": "3.1.0",
    "info": {"title": "Bücherei"},
    "paths": {
        "/books": {"get": {}, "post": {}},
        "/books/{id}": {"parameters": [], "put": {}, "delete": {}},
        "/books/search": {"post": {}},
        "/login": {"post": {}},
    },
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("written", [json.dumps(DOCUMENT, ensure_ascii=False), yaml.dump(DOCUMENT, allow_unicode=True)])
def test_the_writes_are_read_however_the_file_was_saved(written, encoding):
    listed = writes_in(written.replace("\n", "\r\n").encode(encoding), "api")
    assert list(map(str, listed)) == ["DELETE /books/*", "POST /books", "PUT /books/*"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<html><title>Swagger UI</title>", "has no `paths`"),
        (b"", "has no `paths`"),
        (b'{"paths": {', "no valid JSON or YAML"),
        (b"paths:\n  a: b: c", "no valid JSON or YAML"),
        (b"paths:\n" + b"- " * 100_000, "nested too deep"),
        (b'{"a":' * 100_000, "nested too deep"),
        (b" " * (MOST_BYTES + 1), "over 10 MB"),
    ],
    ids=range(7),
)
def test_a_wrong_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(UsageError, match=cause):
        writes_in(content, "api")


def test_a_listed_write_is_met_under_the_servers_path_and_by_no_other():
    listed = ListedWrite("PUT", "/books/*")
    met = ["PUT /api/v1/books/*", "PUT /books/emma/", "POST /books/*", "PUT /books", "PUT /books/*/cover"]
    assert list(map(listed.is_, met)) == [True, True, False, False, False]


def test_a_minified_script_names_its_writes():
    source = 'e.post("/api/books",t);fetch(`${r}/loans/${e.id}`,{body:n,method:"DELETE"});e.get("/fines");m.delete(k)'
    assert set(map(str, writes_in_script(source))) == {"POST /api/books", "DELETE /loans/*"}
