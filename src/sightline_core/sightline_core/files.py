"""Reading the files that users type, and writing the ones they rely on."""

from __future__ import annotations

import json
import os
from pathlib import Path
import re
import secrets
from typing import Any

import yaml

from sightline_core.errors import SightlineError

MAX_YAML_BYTES = 1 << 20


class _Loader(yaml.SafeLoader):
    """Refuses repeated keys, keeps keys as typed, and reads `1e-3` as the number it is in YAML 1.2."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != '<<':
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f'the key {key.value!r} is given twice', key.start_mark)
                seen.add(key.value)
                key.tag = 'tag:yaml.org,2002:str'
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver(
    'tag:yaml.org,2002:float', re.compile(r'^[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$'), list('-+.0123456789')
)


def parse_yaml(content: bytes | str, where: object) -> Any:
    try:
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f', line {error.problem_mark.line + 1}' if error.problem_mark else ''
        problem = str(error.problem).replace("character '\\t' that cannot start any token", 'a tab; use spaces')
        raise SightlineError(f'{where}{line}: {problem}') from None
    except yaml.reader.ReaderError as error:
        raise SightlineError(f'{where}: not UTF-8 text at byte {error.position}; save it as UTF-8') from None
    except (RecursionError, ValueError) as error:
        raise SightlineError(f'{where}: {error}') from None


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a YAML file that holds a mapping."""
    try:
        with path.open('rb') as file:
            content = file.read(MAX_YAML_BYTES + 1)
    except OSError as error:
        raise SightlineError(f'{path}: {error.strerror}') from None
    if len(content) > MAX_YAML_BYTES:
        raise SightlineError(f'{path}: larger than the limit of 1 MiB')
    document = parse_yaml(content, path)
    if not isinstance(document, dict):
        raise SightlineError(f'{path}: expected lines of `key: value`')
    return document


def check_version(document: Any, supported: int, where: object) -> None:
    found = document.get('version') if isinstance(document, dict) else None
    if found != supported:
        raise SightlineError(f'{where}: format version {found!r}, but this release reads version {supported}')


def read_json(path: Path, version: int) -> dict[str, Any]:
    """Read one of our own versioned files."""
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise SightlineError(f'{path}: {error.strerror}') from None
    except ValueError as error:
        raise SightlineError(f'{path}: damaged ({error})') from None
    check_version(document, version, path)
    return document


def write_atomically(path: Path, content: bytes) -> None:
    """Leave either the old file or the whole new one, whatever happens meanwhile."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f'.{path.name}.{secrets.token_hex(4)}.partial')
    try:
        with partial.open('wb') as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def shared_folder(module_file: str, package: str, name: str) -> Path:
    """Find a package's data folder: in its source tree, or in the `share` of a prefix."""
    module = Path(module_file).resolve()
    # colcon installs each package under a prefix of its own.
    prefixes = [*module.parents, *map(Path, filter(None, os.environ.get('AMENT_PREFIX_PATH', '').split(os.pathsep)))]
    places = [module.parents[1] / name, *(prefix / 'share' / package / name for prefix in prefixes)]
    return next((place for place in places if place.is_dir()), places[0])
