"""Editable installs that a type checker can follow. The rest is in pyproject.toml."""

import shutil
from pathlib import Path

from setuptools import setup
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


setup(cmdclass={"editable_wheel": LinkedEditable})
