"""One YAML file, read into a model, with errors that give the line."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from joulelab.configs.parsing.bounded_yaml import bytes_of, compose
from joulelab.configs.parsing.fields import Config
from joulelab.errors import InputError
from joulelab.text import encoding_of

# A word processor's quotes, which YAML would keep as part of the value.
_CURLY = re.compile("[\u201c\u201e\u2018][^\u201c\u201d]*[\u201d\u201c\u2019]")

Key = tuple[str | int, ...]
C = TypeVar("C", bound=Config)


def _without_tabs(line: str) -> str:
    """YAML forbids tabs only as indentation, but PyYAML refuses them as any blank."""
    content = line.lstrip(" \t")
    indent = line[: len(line) - len(content)]
    if not content or content.startswith("#"):
        indent = indent.replace("\t", " ")
    return indent + content.replace("\t", " ")


class Document:
    """Scalars stay text until a model gives them a type: YAML's own guesses would make the serial
    number 0123 into 83, and the version 1.10 into 1.1."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[Key, int] = {}
        self._spans: dict[tuple[int, int], str] = {}  # where in the text each value is
        self._source = self._text()
        try:
            root = compose(self._source, path)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            tab = "; indent with spaces, not tabs" if "'\\t'" in str(error.problem) else ""
            raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}{tab}") from None
        except yaml.YAMLError:
            raise InputError(f"{path}: not a YAML text file.") from None
        if not isinstance(root, yaml.MappingNode):
            raise InputError(f"{path}: expected lines of the form `key: value`.")
        self._data = self._value(root, ())

    @property
    def title(self) -> str:
        assert isinstance(self._data, dict)
        return str(self._data.get("title") or "")

    @property
    def values(self) -> set[str]:
        """Its scalars, at any depth."""
        return set(self._spans.values())

    def text_with(self, changes: Mapping[str, str]) -> str:
        """Return its text with other values in place of some. Comments and layout stay."""
        text = self._source
        for (start, end), value in sorted(self._spans.items(), reverse=True):
            if value in changes:
                written = text[start:end]
                anchor = re.match(r"(&\S+\s+)?", written)
                quoted = json.dumps(changes[value], ensure_ascii=False)
                after = written[len(written.rstrip()) :]  # a block scalar takes in its line's end
                text = f"{text[:start]}{anchor[0] if anchor else ''}{quoted}{after}{text[end:]}"
        return text

    def read(self, model: type[C]) -> C:
        while True:
            try:
                return model.model_validate(self._data)
            except ValidationError as error:
                details = error.errors()[0]
                if not self._mend_case(details):
                    raise self._explain(details) from None

    def error(self, key: Key, problem: str) -> InputError:
        written = key
        while written and written not in self._lines:
            written = written[:-1]
        line = f", line {self._lines[written]}" if written else ""
        name = ".".join(part for part in key if isinstance(part, str))
        end = "" if problem.endswith((".", "?")) else "."
        return InputError(f"{self.path}{line}: {name}{': ' if name else ''}{problem}{end}")

    def _text(self) -> str:
        data = bytes_of(self.path)
        text = re.sub(r"\r\n?", "\n", data.decode(encoding_of(data), errors="replace"))
        # Text pasted from a web page or a PDF brings odd blanks, and a code block its fence.
        text = re.sub("[\u200b\ufeff\x1a]", "", re.sub("[\xa0\u2009\u202f\u3000]", " ", text))
        text = re.sub(r"(?m)^```\w*$", "", text)
        return "\n".join(map(_without_tabs, text.split("\n")))

    def _mend_case(self, details: ErrorDetails) -> bool:
        """Lowers a key or a choice that failed. Names, paths and units keep their case."""
        key, is_key = details["loc"], details["type"] == "key"
        if is_key and details["msg"].startswith("unknown key"):
            key = (*key, details["ctx"]["key"])
        elif details["type"] != "literal_error":
            return False
        parent: Any = None
        value: Any = self._data
        written: Key = ()
        for part in key:
            if isinstance(value, dict) and part == 0:  # a list that is written as its only item
                continue
            if (*written, part) not in self._lines:
                return False
            parent, value, written = value, value[part], (*written, part)
        name = written[-1]
        if not is_key:
            if not isinstance(value, str) or repr(value.lower()) not in details["ctx"]["expected"]:
                return False
            parent[name] = value.lower()
            return value != value.lower()
        lower = str(name).lower()
        if lower in parent:
            return False
        parent[lower] = parent.pop(name)
        depth = len(written)
        for old in [each for each in self._lines if each[:depth] == written]:
            self._lines[(*written[:-1], lower, *old[depth:])] = self._lines.pop(old)
        return True

    def _value(self, node: yaml.Node, key: Key) -> object:
        self._lines.setdefault(key, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*key, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            mapping = {}
            for name_node, item in node.value:
                if not isinstance(name_node, yaml.ScalarNode):
                    raise self.error(key, "a key must be a name, not a list or a mapping")
                name = str(name_node.value)
                self._lines[(*key, name)] = name_node.start_mark.line + 1
                if name in mapping:
                    raise self.error((*key, name), "given twice")
                mapping[name] = self._value(item, (*key, name))
            return mapping
        if node.tag.endswith(":null"):
            return None
        is_plain = isinstance(node, yaml.ScalarNode) and node.style is None
        text = node.value[1:-1] if is_plain and _CURLY.fullmatch(node.value) else node.value
        self._spans[node.start_mark.index, node.end_mark.index] = text
        return text

    def _explain(self, details: ErrorDetails) -> InputError:
        key, kind, message = details["loc"], details["type"], details["msg"]
        if kind == "key":
            return self.error((*key, details["ctx"]["key"]), message)
        if kind == "missing":
            return self.error(key, "this key is required")
        if kind == "value_error":
            return self.error(key, str(details["ctx"]["error"]))
        if kind in ("model_type", "dict_type"):
            message = "should be lines of the form `key: value`"
        elif kind == "too_short":
            return self.error(key, "needs at least one entry")
        elif kind == "too_long":
            return self.error(key, f"may have at most {details['ctx']['max_length']} entries")
        wanted = message.removeprefix("Input ").split(", unable to")[0]
        return self.error(key, f"{wanted}, not {details['input']!r:.60}")
