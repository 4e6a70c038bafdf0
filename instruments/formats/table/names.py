"""What a column's name says of it, beyond its unit."""

import re

from joulelab.instruments.formats.table.headers import plain, split_header
from joulelab.instruments.formats.trace import Channel

_QUANTITIES = {
    "s": "t|ts|time|timestamp|elapsed|zeit|temps|tiempo|x",
    "A": "i|curr?|current|amps?|amperes?|strom|courant|corriente|idd|icc",
    "V": "v|u|volts?|voltage|spannung|tension|vdd|vcc|vbus|vin|vout|vbatt?|vsys|vload|vsupply|"
    "supply",
    "W": "p|pwr|power|watts?|leistung|puissance|potencia",
    "J": "e|energy|energie|energia|joules?|work|wh|mwh|kwh",
}
# Words that make a column something else than what the load draws at that time.
_DERIVED = re.compile(
    "lim|limit|max|maximum|min|minimum|peak|pk|pp|set|setpoint|setting|range|target|threshold|std|"
    "stdev|stddev|sd|dev|deviation|variance|ripple|noise|offset|error|err|uncertainty|budget|cap|"
    "rated|nominal|apparent|reactive|compliance|ocp|ovp|delta|diff|baseline|idle|predicted|"
    "estimated|expected|remaining|today|yesterday|cumulative"
)
_NO_SUPPLY = re.compile(
    "v?(?:drop|shunt|sense|burden|ref|adc)|across|resistor|r|probe|mark(?:er)?|trig(?:ger)?|gpio|sync"
)
_COUNTS = re.compile("count|counter|index|idx|sample|samples|seq|sequence|n|no|nr|num|number")
_CHANNELS = re.compile("ch|chan|channel|kanal|sensor|rail|device|port|addr|address|id|source|name")


def _words(name: str) -> list[str]:
    apart = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])", " ", plain(name))
    return re.findall(r"[^\W\d_]+|\d+", apart.lower())


def names_quantity(header: str, base: str) -> bool:
    words = _words(header)
    return not words or any(re.fullmatch(f"{_QUANTITIES[base]}|reading|value", w) for w in words)


def is_plain(channel: Channel) -> bool:
    """Whether its header plainly says that it holds the load's own current, power or energy."""
    if channel.is_plain is not None:
        return channel.is_plain
    words = _words(split_header(channel.name)[0])
    joined = re.fullmatch(r"(?:[ipvu]|current|power)(?:max|min|pk|peak|set|lim)", "".join(words))
    return not joined and not any(map(_DERIVED.fullmatch, words))


def is_supply(channel: Channel) -> bool:
    """Whether a voltage's header plainly says that it is the load's, as `Vdrop` does not."""
    if channel.is_plain is not None:
        return channel.is_plain
    words = _words(split_header(channel.name)[0])
    own = f"{_QUANTITIES['V']}|mv|bus|(?:bus|load|batt?|supply)(?:v|volts?|voltage)"
    is_named = any(re.fullmatch(own, word) for word in words)
    return is_named and is_plain(channel) and not any(map(_NO_SUPPLY.fullmatch, words))


def counts_samples(channel: Channel) -> bool:
    words = _words(channel.name)
    return channel.unit is None and bool(words) and all(map(_COUNTS.fullmatch, words))


def tells_channels(header: str) -> bool:
    words = _words(header)
    return bool(words) and all(map(_CHANNELS.fullmatch, words))


def tells_power_factor(header: str) -> bool:
    return _words(header) in (["pf"], ["power", "factor"], ["factor"])
