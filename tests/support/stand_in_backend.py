"""A build backend for stand-in packages, which needs no index. It notes each build in the file `$BUILDS`."""

import json
import os
import tomllib
import zipfile
from pathlib import Path


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    name, version = project["name"].replace("-", "_"), project["version"]
    arguments = os.environ.get("CMAKE_ARGS", "")
    with Path(os.environ["BUILDS"]).open("a") as builds:
        print(json.dumps({"name": name, "settings": config_settings}), file=builds)
    if name == "llama_cpp_python" and arguments == "-DFAIL=ON":
        raise SystemExit("No CMAKE_CXX_COMPILER could be found.")

    info = f"{name}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {each}\n" for each in project.get("dependencies", ()))
    scripts = "".join(f"{script} = {call}\n" for script, call in project.get("scripts", {}).items())
    files = {
        f"{name}.py": f"CMAKE_ARGS = {arguments!r}\n{Path('module.py').read_text()}",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[console_scripts]\n{scripts}",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    wheel = Path(wheel_directory) / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return wheel.name


build_editable = build_wheel
