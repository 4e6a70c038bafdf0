import pytest

from joulelab.analysis.results.selection import chosen
from joulelab.configs.reporting.select import Select
from support.tables import made


@pytest.mark.parametrize(
    "parameters", [{"origin": "new*"}, {"scheme_source": "new-2"}, {"clock": "48MHz"}]
)
def test_a_parameter_is_selected_by_its_column_in_tables_or_in_the_summary(parameters):
    old = made(settings={"scheme": "old-1/kem", "clock_hz": 24_000_000})
    new = made(settings={"scheme": "new-2/kem", "clock_hz": 48_000_000})
    assert chosen([old, new], Select(parameters=parameters)) == [new]
