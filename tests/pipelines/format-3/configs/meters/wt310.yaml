title: Yokogawa WT310 or WT310E, DC
driver: wt310

# If given, a meter that says otherwise is refused.
# model: WT310E
# serial: C3AA00001E

update_interval: 100 ms  # 100, 250 or 500 ms; 1, 2 or 5 s
# The longest that a reading may take from the end of its interval to the computer. The maker
# gives no figure. Readings this close to the start of a window are not used.
latency: 100 ms

# Left out, each is chosen from a short ranging pass and then fixed for the experiment.
# voltage_range: 15 V
# current_range: 20 mA
over_range: 130 %  # of the current range; above it the accuracy is not specified
crest_factor: 3  # or 6, which halves each range and suits a load with high peaks

# DC active power, 12 months (IM WT310E-02EN, 7-7). The range is volts times amperes.
accuracy:
  reading: 0.1 %
  range: 0.2 %
  reading_near_limit: 0.15 %  # from 110 to 130 % of the current range

# The most that this meter changes within a year of a calibration. A calibration replaces the data
# sheet's terms only once the drift is known, from this key or from two records a month apart.
# drift: {reading: 0.03 %, range: 0.02 %}
