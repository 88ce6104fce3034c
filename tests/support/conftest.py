from tests.formats.conftest import load as load
