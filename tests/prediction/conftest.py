import pytest

from tests import citizens


@pytest.fixture
def loaded(prepared):
    return prepared(citizens.load)


@pytest.fixture
def trained(prepared):
    return prepared(citizens.load, citizens.train)
