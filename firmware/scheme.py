"""One implementation of a scheme, in a tree of PQClean's or pqm4's form."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from joulelab.configs.parsing.bounded_yaml import load_as_text
from joulelab.configs.workload import Code
from joulelab.errors import InputError
from joulelab.firmware.common import common_folders, common_sources, is_pqm4
from joulelab.text import suggestion

SOURCE_SUFFIXES = (".c", ".s", ".S")

_ROOTS = (".", "mupq", "mupq/pqclean")  # pqm4 has three
_SIZE_PREFIX = re.compile(r"#\s*define\s+(\w*)CRYPTO_PUBLICKEYBYTES\b")
_FUNCTION_PREFIX = re.compile(r"\b(\w*)crypto_(?:kem|sign)_keypair\b")
_LOCAL_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
# META.yml names processor features as /proc/cpuinfo does.
_FEATURE_FLAGS = {
    "aes": "-maes", "avx": "-mavx", "avx2": "-mavx2", "bmi1": "-mbmi", "bmi2": "-mbmi2",
    "pclmulqdq": "-mpclmul", "popcnt": "-mpopcnt", "sse4_1": "-msse4.1",
}  # fmt: skip


@dataclass(frozen=True)
class Scheme:
    sources: tuple[Path, ...]
    includes: tuple[Path, ...]
    prefix: str = ""  # of the functions
    size_prefix: str = ""
    known_answer: str = ""
    known_answer_borrowed: bool = False
    generator: str = "nist"  # of the known answer's random bytes
    flags: tuple[str, ...] = ()  # that the code needs


def find_scheme(
    tree: Path,
    folder: str,
    implementation: str,
    code: Code | None = None,
    *,
    cortex_m: bool = False,
    lender: Path | None = None,
) -> Scheme:
    """Return a scheme's files. `lender` has the common code and known answer that `tree` lacks."""
    code = code or Code()
    header = code.header or "api.h"
    own = _implementation_folder(tree, folder, implementation, code)
    files = _whole(sorted(path for path in own.iterdir() if not path.name.startswith(".")))
    extra, extra_includes = extras(tree, code)
    sources = [p for p in files if p.suffix in SOURCE_SUFFIXES and p.name != "randombytes.c"]
    sources = without([*sources, *extra], code.exclude)
    common = common_folders(tree, own, cortex_m=cortex_m)
    common += common_folders(lender, own, cortex_m=cortex_m) if lender else []
    readable = [*sources, *(path for path in files if path.suffix == ".h")]
    shared = common_sources(readable, [own, *extra_includes], common, cortex_m=cortex_m)
    includes = (own, *extra_includes, *common)

    api = _with_includes(header, includes)
    sizes, functions = _SIZE_PREFIX.findall(api), _FUNCTION_PREFIX.findall(api)
    if not sizes and "CRYPTO_PUBLICKEYBYTES" not in code.names:
        raise InputError(
            f"{own / header} does not define CRYPTO_PUBLICKEYBYTES. If the API has other names, "
            "give them under `names` in the workload."
        )
    size_prefix = min(sizes, key=len, default="")

    places = [
        own.parent,
        *(each / root / folder for each in (tree, lender) if each for root in _ROOTS),
    ]
    meta_file = next((p / "META.yml" for p in places if (p / "META.yml").is_file()), None)
    meta = _read_meta(meta_file) if meta_file else {}
    borrowed = meta_file is not None and meta_file.parent != own.parent
    known_answer = code.known_answer or str(meta.get("nistkat-sha256", ""))
    flags = [*_feature_flags(meta, implementation), *_make_defines(own / "config.mk")]
    return Scheme(
        sources=tuple(dict.fromkeys([*sources, *without(shared, code.exclude)])),
        includes=includes,
        prefix=min(functions, key=len, default=size_prefix),
        size_prefix=size_prefix,
        known_answer="" if known_answer == "none" else known_answer,
        known_answer_borrowed=borrowed and code.known_answer is None,
        generator=code.known_answer_generator or str(meta.get("nistkat-rng", "nist")),
        flags=(*flags, *(("-DPQM4", "-DMUPQ") if is_pqm4(tree) and cortex_m else ())),
    )


def extras(tree: Path, code: Code) -> tuple[list[Path], list[Path]]:
    """The files of `sources`, and the folders of `includes`."""
    sources = c_files(matching(tree, "sources", code.sources))
    return sources, matching(tree, "includes", code.includes)


def matching(tree: Path, key: str, patterns: Sequence[str]) -> list[Path]:
    found = []
    for pattern in patterns:
        paths = [tree] if pattern == "." else sorted(tree.glob(pattern))
        if not paths:
            raise InputError(f"{tree} holds no {pattern}; correct `{key}` in the workload.")
        found += paths
    return found


def c_files(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for the C and assembly files that lie directly in it."""
    files = [p for path in paths for p in (sorted(path.glob("[!.]*")) if path.is_dir() else [path])]
    return _whole([path for path in files if path.suffix in SOURCE_SUFFIXES])


def without(paths: Iterable[Path], patterns: Sequence[str]) -> list[Path]:
    return [path for path in paths if not any(path.match(pattern) for pattern in patterns)]


def without_comments(c_file: Path) -> str:
    return _COMMENT.sub("", c_file.read_text("utf-8-sig", errors="replace"))


def _implementation_folder(tree: Path, folder: str, implementation: str, code: Code) -> Path:
    header = code.header or "api.h"
    if code.folder is not None:
        if not (tree / code.folder).is_dir():
            raise InputError(f"{tree} has no folder {code.folder}, for {implementation!r}.")
        return tree / code.folder
    homes = [tree / root / folder for root in _ROOTS if (tree / root / folder).is_dir()]
    if not homes:
        known = {
            str(path.parent.parent.relative_to(tree / root))
            for root in _ROOTS
            for path in (tree / root).glob(f"*/*/*/{header}")
        }
        raise InputError(f"The source has no scheme in {folder}; {suggestion(folder, known)}")
    for home in homes:
        if (home / implementation).is_dir():
            return home / implementation
    if (homes[0] / header).is_file() and homes[0].name == implementation:
        return homes[0]
    if (homes[0] / header).is_file():
        raise InputError(
            f"{homes[0]} is itself an implementation, and holds none called {implementation!r}. "
            f"Name it in the workload: `implementations: {{mine: {{folder: {folder}}}}}`."
        )
    known = {path.parent.name for home in homes for path in home.glob(f"*/{header}")}
    raise InputError(
        f"{folder} has no implementation {implementation!r}; {suggestion(implementation, known)}"
    )


def _whole(paths: list[Path]) -> list[Path]:
    """The paths of links are kept, so that a linked file finds the headers beside the link."""
    for path in paths:
        if path.suffix not in (*SOURCE_SUFFIXES, ".h", ".i", ".inc"):
            continue
        if not path.exists():
            raise InputError(
                f"{path} links to {path.readlink()}, which is missing. Does the checkout lack a "
                "submodule? `git submodule update --init --recursive` gets them."
            )
        if path.is_file() and path.stat().st_size < 256:
            text = path.read_text(errors="replace")
            if re.fullmatch(r"\.\./[\w./+-]+", text):
                raise InputError(
                    f"{path} is a link that was saved as text ({text}), as a ZIP download or "
                    "Windows does. Clone the repository with git, with core.symlinks on."
                )
    return paths


def _with_includes(header: str, folders: Sequence[Path]) -> str:
    """The text of a header, and of the headers that it brings in."""
    texts, unread, seen = [], [header], {header}
    while unread:
        name = unread.pop()
        path = next((folder / name for folder in folders if (folder / name).is_file()), None)
        if path is None and name == header:
            raise InputError(f"{folders[0]} has no {header}; give `header` in the workload.")
        if path is not None:
            texts.append(without_comments(path))
            names = set(_LOCAL_INCLUDE.findall(texts[-1])) - seen
            seen |= names
            unread += sorted(names)
    return "\n".join(texts)


def _read_meta(path: Path) -> dict[str, Any]:
    try:
        meta = load_as_text(path)  # a hash may look like a number
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    return meta if isinstance(meta, dict) else {}


def _entries(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [entry for entry in parent.get(key) or () if isinstance(entry, dict)]


def _feature_flags(meta: dict[str, Any], implementation: str) -> list[str]:
    features = [
        feature
        for entry in _entries(meta, "implementations")
        if entry.get("name") == implementation
        for platform in _entries(entry, "supported_platforms")
        if platform.get("architecture") == "x86_64"
        for feature in platform.get("required_flags") or ()
    ]
    features += [implementation] if implementation in ("avx", "avx2") else []
    if "avx2" in features:  # every such processor has it, and not every META.yml asks for it
        features.append("popcnt")
    return [flag for feature, flag in _FEATURE_FLAGS.items() if feature in features]


def _make_defines(path: Path) -> list[str]:
    """pqm4 lets a folder add flags in Make's language. Of those, the defines are taken."""
    text = path.read_text(errors="replace") if path.is_file() else ""
    return list(dict.fromkeys(re.findall(r"(?<![\w-])-D\w+(?:=\w+)?", re.sub("#.*", "", text))))
