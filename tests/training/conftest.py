import pytest


@pytest.fixture
def windows_trained(before_each_chunk):
    """Every (centre, context, step, random state) that reaches C."""
    seen = []
    before_each_chunk(lambda plan: seen.extend(list(plan)))
    return seen
