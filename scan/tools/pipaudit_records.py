"""Print OSV's answer to each query in a file: python -c THIS URL FILE."""

import json
import ssl
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor

trust = ssl.create_default_context()
try:
    from requests.utils import DEFAULT_CA_BUNDLE_PATH  # what pip-audit trusts

    trust.load_verify_locations(DEFAULT_CA_BUNDLE_PATH)
except (ImportError, OSError):
    pass


def ask(query: object) -> object:
    request = urllib.request.Request(sys.argv[1], json.dumps(query).encode(), {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=30, context=trust) as answer:
        return json.load(answer)


with open(sys.argv[2], encoding="utf-8") as queries, ThreadPoolExecutor(8) as pool:
    print(json.dumps(list(pool.map(ask, json.load(queries)))))
