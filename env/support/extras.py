"""Optional dependencies."""

import importlib.util


def need_extra(extra: str, purpose: str, *modules: str) -> None:
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise ValueError(
                f"{purpose} needs {module}; install the {extra} extra: "
                f"pip install 'thirtyone[{extra}]', or in a clone pip install '.[{extra}]'"
            )
