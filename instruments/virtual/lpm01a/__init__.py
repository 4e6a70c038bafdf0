"""A simulated ST X-NUCLEO-LPM01A (PowerShield) with firmware 1.0.7, on a pseudo-terminal.

Sources: the firmware's help text as mlcommons/tiny quotes it ("the help"), ST's UM2243, and the
replies that public drivers expect from real boards. What none of them shows is marked as assumed.
"""
