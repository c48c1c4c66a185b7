"""Copies the licences of the conda packages whose libraries are in a tarball's tree.

    bundle_licenses.py ENVIRONMENT TREE
"""
import json
import shutil
import sys
from pathlib import Path

# Their code is compiled into the programs.
HEADER_ONLY = {"fmt", "nlohmann_json", "cli11"}


def main(environment: Path, tree: Path) -> None:
    shipped = {f"lib/{path.name}" for path in (tree / "lib").iterdir()}
    lines = []
    for path in sorted(environment.glob("conda-meta/*.json")):
        package = json.loads(path.read_text())
        if shipped.isdisjoint(package["files"]) and package["name"] not in HEADER_ONLY:
            continue
        lines.append(f"{package['name']} {package['version']}: {package['license']}\n")
        licences = Path(package["extracted_package_dir"]) / "info/licenses"
        if licences.is_dir():
            shutil.copytree(licences, tree / "share/licenses" / package["name"])
    (tree / "share/licenses/packages.txt").write_text("".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
