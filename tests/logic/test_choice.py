"""Which endpoints `--endpoint` names."""

import pytest

from abe.model.choice import Choice

ENDPOINTS = ["GET /api/books", "POST /api/books", "PUT /api/books/*", "POST /graphql#Lend", "POST /graphql#Return"]


@pytest.mark.parametrize(
    ("glob", "named"),
    [
        ("POST /api/books", ["POST /api/books"]),
        ("post /api/books", ["POST /api/books"]),
        ("/api/books", ["GET /api/books", "POST /api/books"]),
        ("**/api/books**", ENDPOINTS[:3]),
        ("PUT /api/books/*", ["PUT /api/books/*"]),
        ("http://localhost:3000/api/books/7?full=1", ["PUT /api/books/*"]),
        ("POST /graphql", ENDPOINTS[3:]),
        ("POST /graphql#Le*", ["POST /graphql#Lend"]),
        ("DELETE /api/books/*", []),
    ],
)
def test_a_glob_names_what_people_mean(glob, named):
    assert list(filter(Choice([glob]).has, ENDPOINTS)) == named


def test_only_an_exact_choice_can_be_known_to_be_met():
    assert Choice(["POST /api/books"]).is_all_in(ENDPOINTS)
    assert not any(Choice(each).is_all_in(ENDPOINTS) for each in (["/api/books"], ["GET /**"], ["GET /loans"], []))
