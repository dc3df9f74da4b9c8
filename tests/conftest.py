"""Fixtures that the end-to-end and browser tests share."""

import pytest

from support import Covlap


@pytest.fixture
def covlap(tmp_path):
    """The program under test, run in an empty folder of its own."""
    return Covlap(tmp_path)


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of test names: gzip data holds the time, and parallel workers must agree."""
    return argname if isinstance(val, bytes) else None
