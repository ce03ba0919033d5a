"""Builds the C library with Cargo, and puts it in the wheel."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CargoHook(BuildHookInterface[Any]):
    """The library knows nothing of Python, so one wheel serves every version of it."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Runs before the files are gathered."""
        if self.target_name != "wheel":
            raise RuntimeError("only a wheel can be built: run `pip wheel bindings/python`")
        if shutil.which("cargo") is None:
            raise RuntimeError("building needle-aot takes Rust: install it, or install a wheel")
        command = "cargo rustc --release --locked --lib --all-features --crate-type cdylib"
        messages = subprocess.check_output(
            [*command.split(), "--message-format=json-render-diagnostics"],
            cwd=Path(self.root).parent / "c",
        )
        (library,) = (
            name
            for message in map(json.loads, messages.splitlines())
            if message["reason"] == "compiler-artifact" and message["target"]["name"] == "needle_c"
            for name in message["filenames"]
            if name.endswith((".so", ".dylib", ".dll"))
        )
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"] = f"py3-none-{platform}"
        build_data["pure_python"] = False
        name = f"needle_aot/libneedle{Path(library).suffix}"
        if version == "editable":
            shutil.copy(library, Path(self.root, "src", name))
        else:
            build_data["force_include"][library] = name
