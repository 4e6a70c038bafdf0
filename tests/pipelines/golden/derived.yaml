include: sample
published: prantl-2021
projections:
  - {name: sensor, of: {bench: virtual}, period: 1 min, battery: 2 kJ +- 5 %, radio: 200 nJ/bit}
  - {name: faster, of: {bench: virtual}, clock: 48 MHz, power: 90 mW +- 2 %}
