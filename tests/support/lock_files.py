"""The files of small projects with locked dependencies."""

import json


def uv_project(**versions):
    entries = (f'[[package]]\nname = "{name}"\nversion = "{version}"\n' for name, version in versions.items())
    return {
        "pyproject.toml": f'[project]\nname = "app"\ndependencies = {json.dumps(list(versions))}\n',
        "uv.lock": "version = 1\n" + "".join(entries),
    }


def npm_project(versions):
    entries = {f"node_modules/{name}": {"version": version} for name, version in versions.items()}
    return {
        "package.json": json.dumps({"dependencies": dict.fromkeys(versions, "*")}),
        "package-lock.json": json.dumps({"packages": entries}),
    }
