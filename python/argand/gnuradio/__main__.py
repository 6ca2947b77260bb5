"""Installs the blocks' definitions for GNU Radio Companion."""

import argparse
import shutil
import sys
from pathlib import Path

DEFINITIONS = sorted(Path(__file__).with_name("grc").glob("*.block.yml"))


def users_folder() -> Path:
    """Where Companion looks for the user's own blocks."""
    try:
        from gnuradio.grc.core.Config import Config
    except ImportError as error:
        sys.exit(f"argand.gnuradio: name a folder, since this Python lacks GNU Radio Companion ({error})")
    return Path(Config.hier_block_lib_dir)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m argand.gnuradio", description=__doc__)
    parser.add_argument("action", choices=["install", "uninstall"])
    parser.add_argument("folder", nargs="?", type=Path, help="by default, Companion's folder for your blocks")
    arguments = parser.parse_args()
    folder = arguments.folder or users_folder()
    try:
        if arguments.action == "install":
            folder.mkdir(parents=True, exist_ok=True)
            for definition in DEFINITIONS:
                shutil.copyfile(definition, folder / definition.name)
            print(f"Installed {len(DEFINITIONS)} blocks in {folder}. Companion lists them under Argand.")
        else:
            installed = [copy for definition in DEFINITIONS if (copy := folder / definition.name).exists()]
            for copy in installed:
                copy.unlink()
            print(f"Removed {len(installed)} blocks from {folder}.")
    except OSError as error:
        sys.exit(f"argand.gnuradio: {error}")


if __name__ == "__main__":
    main()
