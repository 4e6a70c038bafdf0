"""The simulated WT310 through PyVISA on a pseudo-terminal, on the wall clock."""

import numpy as np
import pytest
import pyvisa

from joulelab.clock import WallClock
from joulelab.instruments.virtual.wt310.meter import SimulatedWt310
from support.wt310_rs232 import serve_rs232


class SteadyLoad:
    voltage_v = 3.3

    def current(self, start_s, end_s):
        return np.array([end_s - start_s]), np.array([0.07])


@pytest.fixture
def visa():
    clock = WallClock()
    with (
        serve_rs232(SimulatedWt310(SteadyLoad(), clock, seed=1), clock, baud=57600) as resource,
        pyvisa.ResourceManager("@py").open_resource(
            resource, baud_rate=57600, read_termination="\r\n", timeout=20_000
        ) as visa,
    ):
        yield visa


def test_replies_end_in_cr_lf(visa):
    visa.write("*IDN?")
    assert visa.read_raw() == b"YOKOGAWA,WT310E,SIM000001E,F1.04\r\n"


def test_a_read_after_an_update(visa):
    visa.write(":MODE DC;:VOLT:RANG 15;:CURR:RANG 100MA;:RATE 100MS;:STAT:FILT1 FALL")
    for _ in range(3):
        visa.query(":STAT:EESR?")
        visa.write(":COMM:WAIT 1")
    assert float(visa.query(":NUM:VAL? 3")) == pytest.approx(0.231, abs=0.0032)


def test_what_overflows_the_buffer_is_lost(visa):
    visa.write(":MODE DC".ljust(256) + ";:MODE VMEAN")
    assert visa.query(":MODE?") == ":MODE DC"


def test_another_baud_rate_gets_no_reply(visa):
    visa.baud_rate, visa.timeout = 9600, 100
    with pytest.raises(pyvisa.VisaIOError, match="VI_ERROR_TMO"):
        visa.query("*IDN?")
