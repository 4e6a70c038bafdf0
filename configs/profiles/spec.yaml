# Results follow the SPEC methodology. They are not SPEC-compliant: that takes SPEC's own software.
# Limits marked "unconfirmed" have not been checked against the text of SPEC's run rules.
title: SPEC methodology

meter_error: 1 %           # data-sheet error over power; PTDaemon flags samples above this
calibration_age: 365 d     # SPECpower_ssj2008, unconfirmed
window_length: 120 s       # SERT's measured interval, unconfirmed
scatter: 5 %               # between windows; SERT's limit between clients, unconfirmed
lowest_temperature: 20 C   # SPECpower_ssj2008, unconfirmed

# joulelab's own.
highest_temperature: 28 C  # meters' data sheets hold at 23 C, give or take 5
