from contextlib import closing

import pytest

from pase_crawler.library.storage.database import open_library


@pytest.fixture
def database(tmp_path):
    with closing(open_library(tmp_path, create=True)) as database:
        yield database
