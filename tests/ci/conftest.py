import pytest

from tests.ci.stand_in import GitHub


@pytest.fixture
def github(serve, tmp_path):
    return GitHub(serve, tmp_path)
