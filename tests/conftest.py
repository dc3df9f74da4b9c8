"""Fixtures that the end-to-end and browser tests share."""

import pytest

from support import Covlap


@pytest.fixture
def covlap(tmp_path):
    """The program under test, run in an empty folder of its own."""
    return Covlap(tmp_path)
