"""The product's settings, on a data folder that lasts as long as the tests."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="semblanza-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith(("SEMBLANZA_", "REDIS_URL"))]:
    del os.environ[_name]  # A developer's own install is never touched.
os.environ["SEMBLANZA_DATA"] = _folder

from semblanza.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):  # noqa: F405
    # A file, not memory: threads must meet the same locks as in use.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}  # noqa: F405
