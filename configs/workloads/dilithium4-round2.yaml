title: Dilithium IV (round 2)
kind: sign
source: pqclean-round2
folder: crypto_sign/dilithium4
rare_cost: 10 %
facts:
  family: lattice
  problem: module LWE and SIS
  level: 3
  standing: selected
  year: 2022
  note: This parameter set is of round 2, and was replaced before the scheme was chosen.
  notions:
    problem_since: 2005
    np_hard: yes
    reduction: no
    rom_proof: yes
    qrom_proof: yes
    source: Barton et al. 2022, Table 11 and PQShield's survey of round 3
