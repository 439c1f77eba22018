"""The packages, and editable installs that a type checker can follow. See also pyproject.toml."""

import shutil
import tomllib
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.editable_wheel import editable_wheel


class LinkedEditable(editable_wheel):
    """Lay the package out as links in `.editable/`, and put that folder on the path.

    For a layout like this one setuptools would install an import hook, which pyright cannot see
    and which a clone named `thirtyone` in the current folder hides.
    """

    def finalize_options(self) -> None:
        super().finalize_options()
        links = Path(".editable", "thirtyone")
        shutil.rmtree(links, ignore_errors=True)
        links.mkdir(parents=True)
        folders = [Path(folder) for name, folder in self.package_dir.items() if "." in name]
        try:
            for target in (*folders, *Path("package").glob("*.*")):
                (links / target.name).symlink_to("../.." / target, target.is_dir())
        except OSError:
            return  # Windows allows links only in developer mode. The hook still imports.
        self.package_dir = {"": str(links.parent)}


def packages() -> list[str]:
    """Setuptools cannot find them by itself in folders that install under another name."""
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))
    tops = project["tool"]["setuptools"]["package-dir"]
    return [*tops, *(f"{top}.{inner}" for top in tops for inner in find_packages(tops[top]))]


setup(packages=packages(), cmdclass={"editable_wheel": LinkedEditable})
