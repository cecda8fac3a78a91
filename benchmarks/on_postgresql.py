"""Run a Python script with its library in a new PostgreSQL database.

python -m benchmarks.on_postgresql SCRIPT [ARGUMENT…]
"""

import os
import subprocess
import sys

from benchmarks import postgresql_server

if __name__ == "__main__":
    with postgresql_server.running() as server:
        environment = os.environ | {"PASE_LIBRARY_URL": server.new_url()}
        sys.exit(subprocess.call([sys.executable, *sys.argv[1:]], env=environment))
