accuracy: 1 %
shunt: {resistance: 2 ohm, tolerance: 0.1 %}
