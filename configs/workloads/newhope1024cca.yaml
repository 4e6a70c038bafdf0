title: NewHope1024-CCA
kind: kem
source: pqclean-round2
folder: crypto_kem/newhope1024cca
rare_cost: 5 %
facts:
  family: lattice
  problem: ring LWE
  level: 5
  standing: not selected
  year: 2020
  note: Did not go on from round 2.
  notions:
    problem_since: 2010
    np_hard: yes
    reduction: no
    source: Barton et al. 2022, Table 11
