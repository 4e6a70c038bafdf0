title: HQC-128
kind: kem
source: pqclean
folder: crypto_kem/hqc-128
rare_cost: 5 %
facts:
  family: code
  problem: decoding quasi-cyclic codes
  level: 1
  standing: selected
  year: 2025
  note: Chosen by NIST in round 4. This code is from before that choice.
  notions:
    problem_since: 1978
    np_hard: yes
    source: Barton et al. 2022, Table 11, for decoding
