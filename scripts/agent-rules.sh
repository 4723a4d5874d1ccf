#!/usr/bin/env bash
# Fetches the newest rules for user agents. Run `./x test agents` after it, and commit what changed.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../service/src/redirect/agents/rules"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

npm install --silent --ignore-scripts --prefix "$work" isbot@latest
node - "$work/node_modules/isbot" >bots.txt <<'END'
const folder = process.argv[2];
const { version } = require(`${folder}/package.json`);
console.log(`# From isbot ${version}, by Omri Lotan and contributors, under the Unlicense.`);
// JavaScript reads the dash in [\d-.] as itself, and Rust as a range.
console.log(require(folder).list.join("\n").replace(/(\\[dsw])-(?!\])/g, "$1\\-"));
END

python3 -m pip install --quiet --target "$work/python" ua-parser ua-parser-builtins
PYTHONPATH=$work/python python3 - >browsers.tsv <<'END'
from importlib.metadata import version
from ua_parser.user_agent_parser import USER_AGENT_PARSERS

print(f"# From uap-core {version('ua-parser-builtins')}, copyright 2009 Google Inc., under Apache-2.0.")
for rule in USER_AGENT_PARSERS:
    print(rule.family_replacement or "$1", rule.user_agent_re.pattern, sep="\t")
END
