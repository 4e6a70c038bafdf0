title: Saber
kind: kem
source: pqclean-round3
folder: crypto_kem/saber
rare_cost: 5 %
facts:
  family: lattice
  problem: module LWR
  level: 3
  standing: not selected
  year: 2022
  note: A finalist of round 3.
  notions:
    problem_since: 2005
    np_hard: yes
    reduction: no
    source: Barton et al. 2022, Table 11
