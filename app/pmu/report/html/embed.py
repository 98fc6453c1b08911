#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Print the page's style sheets and scripts as C strings, and the scripts' hash."""

import base64
import hashlib
import json
import re
import sys
from pathlib import Path


def joined(suffix: str) -> str:
    text = "".join(Path(name).read_text("utf-8") for name in sys.argv[1:] if name.endswith(suffix))
    if re.search(r"<!--|</?(script|style)", text, re.IGNORECASE):
        sys.exit(f"A {suffix} file has markup that would end its element.")
    return text


def define(name: str, text: str) -> None:
    print(f"#define {name}", *map(json.dumps, text.splitlines(keepends=True)), sep=" \\\n\t")


script = '"use strict";\n' + joined(".js")
define("HTML_STYLE", joined(".css"))
define("HTML_SCRIPT", script)
define("HTML_SCRIPT_HASH", base64.b64encode(hashlib.sha256(script.encode()).digest()).decode())
