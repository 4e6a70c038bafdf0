"""A simulated Yokogawa WT310 or WT310E, served over VXI-11.

It shares no code with the driver, so that the two are separate readings of the maker's manuals:
IM WT310E-01EN (user's manual), IM WT310E-02EN (getting started) and IM WT310E-17EN (communication
interface). It has not been compared with a real meter. Comments say where behaviour is assumed.
"""
